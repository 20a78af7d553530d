"""The BiLSTM's vocabulary, as a Hugging Face tokenizer."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain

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
        distinct = dict.fromkeys(map(tuple, dialogues))
        parts = (texts[start : start + _PART] for texts in distinct for start in range(0, len(texts), _PART))
        counts = Counter(word for texts in parts for word in sorted(set(words_of(texts))))
        known = [word for word, n in counts.most_common() if n >= MIN_DIALOGUES and not _IDENTIFIER.search(word)]
    else:
        known = [word for word, _ in Counter(words_of(chain(*dialogues))).most_common()]
    known = known[: max_size and max_size - 1]
    words = [UNKNOWN, *(sorted(known) if private else known)]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = splitter
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token=UNKNOWN)
