"""The BiLSTM's vocabulary, as a Hugging Face tokenizer."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, pairwise

from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

UNKNOWN = "[UNK]"
MIN_DIALOGUES = 5  # A private vocabulary holds only words that so many different dialogues use.
_PART = 50  # Turns. Each so many count as a dialogue, or a few long meetings would give no vocabulary.
_IDENTIFIER = re.compile(r"\d.*\d.*\d|\d\D|\D\d|.{25}")  # Three digits, digits among letters, or too long for a word.


def word_tokenizer(dialogues: list[list[str]], max_size: int | None, private: bool) -> PreTrainedTokenizerFast:
    """A tokenizer that knows the words and punctuation marks of the dialogues, or the `max_size` commonest of them.

    A `private` one leaves out what could identify someone, and lists the rest by alphabet, not as the text has them.
    """
    splitter = pre_tokenizers.BertPreTokenizer()
    split = cache(lambda chunk: [word for word, _ in splitter.pre_tokenize_str(chunk)])

    def words_of(texts: Iterable[str]) -> list[str]:
        return [word for text in texts for chunk in text.split() for word in split(chunk)]

    if private:
        parts = _distinct_parts(dialogues)
        counts = Counter(word for texts in parts for word in sorted(set(words_of(texts))))
        known = [word for word, n in counts.most_common() if n >= MIN_DIALOGUES and not _IDENTIFIER.search(word)]
    else:
        known = [word for word, _ in Counter(words_of(chain(*dialogues))).most_common()]
    known = known[: max_size and max_size - 1]
    words = [UNKNOWN, *(sorted(known) if private else known)]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = splitter
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token=UNKNOWN)


def _distinct_parts(dialogues: list[list[str]]) -> Iterator[list[str]]:
    """The dialogues in parts, without the turns that have come before in reply to the same text.

    Copies, a thread's branches and a chat log's growing histories all repeat a turn that was written once.
    """
    seen: set[tuple[str, str]] = set()
    for texts in dialogues:
        new = [pair for pair in dict.fromkeys(pairwise(["", *texts])) if pair not in seen]
        seen.update(new)
        for start in range(0, len(new), _PART):
            yield [text for _, text in new[start : start + _PART]]
