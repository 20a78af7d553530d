"""Finding the turns that are not in a model's language."""

from collections.abc import Iterable, Sequence

import pycld2
import regex

_NOT_WORDS = regex.compile(r"\S*(?:://|@|www\.)\S*|[\p{C}\p{So}]")
_NOT_LATIN = regex.compile(r"\P{L}*+[^\p{Latin}\P{L}]{2}")
_SAMPLE = 2000  # Characters. The detector is sure long before that.
_SHORT, _LONG = 16, 60  # Characters. In Latin letters, a short text tells nothing ("um" is Portuguese too).
_SURE = 1000  # The score that a text between the two needs. Names and interjections seldom reach it.
_MISTAKEN = {"un", "sco", "fy", "hmn", "tlh"}  # Unknown, and what short English is often taken for.


def _detect(text: str, expected: str) -> str:
    """The code of a text's language, or `expected` if the text is too short to tell."""
    text = text[:_SAMPLE]
    if not (text.isascii() and text.isprintable()):
        text = _NOT_WORDS.sub(" ", text)
    reliable, _, ((_, code, _, score), *_) = pycld2.detect(
        text, isPlainText=True, bestEffort=True, hintLanguage=expected
    )
    sure = (score >= _SURE and len(text) >= _SHORT) or (reliable and len(text) >= _LONG) or _NOT_LATIN.match(text)
    return code if sure and code not in _MISTAKEN and not code.startswith(("xx", "zz")) else expected


def foreign_turns(texts: Sequence[str], dialogue: Iterable[str], language: str | None) -> list[bool]:
    """Whether each of `texts` is in another language. One that is too short to tell goes with its `dialogue`."""
    if language is None:
        return [False] * len(texts)
    prevailing = _detect(" ".join(dialogue), language)
    return [_detect(text, prevailing) != language for text in texts]
