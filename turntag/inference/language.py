"""Finding the turns that are in a language that the model does not know."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

_NOT_WORDS = regex.compile(r"(?<!\S)[!-~]*?(?:[/\\@_=]|www\.)[!-~]*|[\p{C}\p{S}\p{N}]")  # Links, paths, code, emoji.
_NOT_LATIN = regex.compile(r"[^\p{Latin}\P{L}]")
_ENGLISH = re.compile(  # Words that other languages lack. They settle most English turns without the slower detector.
    r"\b(?:the|you|your|and|that|this|what|with|it|they|she|would|could|there|how|yes|yeah|please|thanks?)\b|n't\b"
)
_SAMPLE = 400  # Characters. The detector is sure long before that.
_SHORT = 16  # Characters. In Latin letters, a shorter text tells nothing: "um" is Portuguese too.
_MARGIN = 4  # The log-likelihood ratio that makes a text foreign, in units of the root of its size.
_ALIASES = {"nb": "no", "iw": "he", "fil": "tl"}
_MISTAKEN = {"fy", "la", "ps", "vo"}  # Other text is often taken for these, and for dialects, whose codes are longer.


class Evidence(NamedTuple):
    """How much likelier a text is in an unknown language than in a known one, as a logarithm, and its bytes."""

    log_ratio: float = 0
    size: int = 0


@cache
def _detector() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def weigh(text: str, languages: Sequence[str]) -> Evidence:
    """The evidence that `text` is in none of `languages`. There is none if the detector lacks one of them."""
    text = text[:_SAMPLE]
    if not languages or ("en" in languages and _ENGLISH.search(text.lower())):
        return Evidence(-len(text), len(text))
    text = " ".join(_NOT_WORDS.sub(" ", unicodedata.normalize("NFKC", text)).split())
    if len(text) < _SHORT and len(_NOT_LATIN.findall(text)) < 2:
        return Evidence()
    scores = dict(_detector().rank(text))
    known = max(scores.pop(code, float("inf")) for code in {_ALIASES.get(code, code) for code in languages})
    unknown = next(score for code, score in scores.items() if len(code) == 2 and code not in _MISTAKEN)
    return Evidence(unknown - known, len(text.encode()))


def likeliest_language(text: str) -> str:
    """A language's code, which for a short text is English."""
    text = text[:_SAMPLE]
    return "en" if len(text) < _SHORT or _ENGLISH.search(text.lower()) else _detector().classify(text)[0]


def _is_convincing(evidence: Sequence[Evidence]) -> bool:
    return sum(part.log_ratio for part in evidence) > _MARGIN * sum(part.size for part in evidence) ** 0.5


def foreign_turns(dialogue: Sequence[Evidence]) -> list[bool]:
    """Whether each turn is in an unknown language. A turn that could be either goes with its dialogue."""
    if _is_convincing(dialogue):
        return [turn.log_ratio >= 0 for turn in dialogue]
    return [turn.log_ratio > 0 and _is_convincing([turn]) for turn in dialogue]
