"""Splitting a turn into sentences."""

from collections.abc import Iterator
from itertools import pairwise

import regex
from sentencex import get_sentence_boundaries

from turntag.inference.language import likeliest_language
from turntag.inference.unpunctuated import sentence_starts

_CODE_BLOCK = regex.compile(
    r"""(?P<fence>`{3,9}+|~{3,9}+) [^`\n]{0,80}+ \n .*? (?: ^[ \t]*+ (?P=fence) [`~]*+ | \Z )
    | (?: ^(?:[ ]{4}|\t) [^\n]*+ (?:\n++|\Z) ){2,}""",
    regex.MULTILINE | regex.DOTALL | regex.VERBOSE,
)
_UNBROKEN = regex.compile(r"`[^`\n]++`|(?m:^) {0,3}\d{1,2}\.(?= )")  # Inline code, and a list item's number.
_LINE_BREAK = regex.compile(r"\n(?=[ \t]*+[^\s\p{Ll}])|\n\n(?=\p{Ll})")  # One before a small letter only wraps a line.
_PUNCTUATION = regex.compile(r"[\p{Sentence_Terminal}…;,،、，](?!\p{Latin}|\d)")
_INNER_MARK = regex.compile(r"[\p{Sentence_Terminal};]\W{0,9}\w")
# Ends that sentencex passes over: it takes these words for abbreviations, and reads on after `!!` to a small letter.
_CHAT_END = regex.compile(r"(?i)(?:\b(?:no|me|ok|mm|id|may|ill|sec|app|bien|mich|so|ore)\.|[!?]{2}) (?=\p{L})")
_THAI_SPACE = regex.compile(r"(?<=\p{Thai}{8})(?<!ๆ) (?=\p{Thai}{6})")  # Thai has no full stop.
_WORDED = regex.compile(r"[\p{L}\p{N}]")
_RUN_ON = 400  # Characters. A longer sentence is speech whose punctuation is mostly missing.
_WINDOW = 1000  # Characters for sentencex at a time, as many quotation marks slow it down.


def split_sentences(text: str) -> list[str]:
    """A text's sentences, without the space between them. A code block is one, and so is an empty text."""
    starts, done = [0], 0
    for block in _CODE_BLOCK.finditer(text):
        starts += [*(done + start for start in _prose_starts(text[done : block.start()])), block.start(), block.end()]
        done = block.end()
    starts += [done + start for start in _prose_starts(text[done:])]
    # The first line of an indented block keeps its indent.
    pieces = (text[start:end].rstrip().lstrip("\n") for start, end in pairwise([*starts, len(text)]))
    return [piece if piece.startswith(("    ", "\t")) else piece.lstrip() for piece in pieces if piece] or [text]


def _prose_starts(text: str) -> Iterator[int]:
    """Where the sentences after the first begin. Emoji and marks alone stay with their neighbour."""
    text = _UNBROKEN.sub(lambda found: "X" * len(found[0]), text)
    language = likeliest_language(text) if _INNER_MARK.search(text) else "en"
    starts = {0, *(found.end() for rule in (_LINE_BREAK, _CHAT_END, _THAI_SPACE) for found in rule.finditer(text))}
    for start, end in pairwise(sorted({*starts, len(text)})):
        starts.update(_marked_starts(text, start, end, language))
    punctuated = _PUNCTUATION.search(text)
    for start, end in pairwise(sorted({*starts, len(text)})):
        if not punctuated or end - start > _RUN_ON:
            starts.update(start + at for at in sentence_starts(text[start:end]))
    worded = [start for start, end in pairwise(sorted({*starts, len(text)})) if _WORDED.search(text, start, end)]
    yield from worded[1:]


def _marked_starts(text: str, start: int, end: int, language: str) -> Iterator[int]:
    while start < end:
        stop = min(end, start + _WINDOW)
        found = [start + sentence["start_index"] for sentence in get_sentence_boundaries(language, text[start:stop])]
        yield from found[1:]
        start = found[-1] if stop < end and found and found[-1] > start + _WINDOW // 2 else stop
