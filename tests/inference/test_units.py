import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests import tiny
from turntag import DialogueTaggingPipeline
from turntag.errors import InputError
from turntag.inference.sentences import split_sentences
from turntag.inference.units import CONTEXT


@pytest.fixture(scope="module")
def tagger(build):
    return DialogueTaggingPipeline(tiny.scramble(build()))


@pytest.mark.parametrize(
    "marked",
    [
        "Sorry. |What is the number? |I'll refund it.",
        "No. |It's broken!! |please help",
        "Dr. Lee paid $3.50 at www.example.com, e.g. today. |Bye. 😀",
        "A line that\nwraps.\n|1. Open it\n|2. Close it",
        "Das kommt z.B. am 3. Mai bei Ihnen an. |Danke!",
        "对不起。|号码是多少？|我会退款。",
        "مرحبا. |كيف حالك؟ |بخير",
        "नमस्ते। |आप कैसे हैं?",
        "Τι κάνεις σήμερα; |Είμαι καλά.",
        "สวัสดีครับคุณลูกค้า |วันนี้ให้ช่วยอะไรดีครับ",
        "Call `a. B? C` first. |Then this:\n|```py\nx = 1. Y\n\nWhy? No.\n```\n|Done.",
        "It fails:\n\n|    x = f(). Y\n    Return z\n|Why?",
        "Unclosed: |```\nA. B.",
        "sorry |what is the number |i'll refund it",
        "es tut mir leid |können sie mir die nummer geben",
        "i would like to book a table for two",
        "forget it, I'll do it myself",
        "se não chegar hoje, eu vou cancelar",
        "Ok. |It works for me. |One sec. |Thanks!",
        "Prima, das freut mich. |Danke!",
        "",
        " ?! ",
    ],
)
def test_sentences(marked):
    expected = marked.split("|")
    assert [text.strip() for text in split_sentences("".join(expected))] == [text.strip() for text in expected]


pieces = [
    "No. ",
    "A",
    "b ",
    "? ",
    "\n",
    "```\n",
    "`",
    "    x\n",
    "。",
    "好",
    '"',
    "😀",
    "\r\n",
    "\0",
    "İ",
    "thank you " * 600,
]


@given(st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=12).map("".join))
def test_sentences_lose_nothing_but_space(text):
    sentences = split_sentences(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert sentences == [text] or all(sentence.strip() and sentence in text for sentence in sentences)


@pytest.mark.parametrize("context", ["full", "past"])
def test_sentences_are_read_as_turns_of_their_speaker(tagger, context):
    options = {"probabilities": True, "context": context}
    tagged = tagger(["Rain here. Is tea good?", "Very good!"], unit="sentence", **options)
    places = [(turn["turn"], turn["sentence"], turn["speaker"], turn["text"]) for turn in tagged]
    assert places == [(0, 0, None, "Rain here."), (0, 1, None, "Is tea good?"), (1, 0, None, "Very good!")]
    alike = tagger(
        [{"speaker": name, "text": turn["text"]} for name, turn in zip("AAB", tagged, strict=True)], **options
    )
    torch.testing.assert_close(tiny.probabilities(tagged), tiny.probabilities(alike))


def test_only_tags_one_side_and_reads_the_ends_of_the_other(tagger):
    def tag(reply, **options):
        turns = [
            {"speaker": "User", "text": "tea?"},
            {"speaker": "bot", "text": reply},
            {"speaker": "User", "text": "bad"},
        ]
        return tagger(turns, probabilities=True, **options)

    assert tag("good", only="user") == tag("good")[::2] != tag("rain", only="user")
    ends = "cat " * CONTEXT
    assert tag(ends + "good " + ends, only=["USER"]) == tag(ends + "bad " * 999 + ends, only="user")
    assert tag("good", only="nobody") == []


@pytest.mark.parametrize("options", [{"unit": "word"}, {"only": []}, {"only": ""}, {"only": 3}, {"only": {"a": 1}}])
def test_bad_units_are_refused(tagger, options):
    with pytest.raises(InputError, match="must be"):
        tagger(["Hi"], **options)
