import pytest
from hypothesis import given
from hypothesis import strategies as st

from turntag.inference.language import foreign_turns, weigh

GERMAN, THAI = "Meine Bestellung ist immer noch nicht angekommen.", "สินค้ายังมาไม่ถึงเลยครับ"


def foreign(texts, languages):
    return foreign_turns([weigh(text, languages) for text in texts])


def test_only_languages_outside_the_list_are_foreign():
    texts = ["Where is my order? I have been waiting for weeks.", GERMAN, "我的订单还没有到", THAI]
    assert foreign(texts, ["en"]) == [False, True, True, True]
    assert foreign(texts, ["en", "de", "zh"]) == [False, False, False, True]
    assert foreign(texts, ["de"]) == [True, False, True, True]


def test_a_short_turn_goes_with_its_dialogue():
    assert foreign([GERMAN, "Ja, ok"], ["en"]) == [True, True]
    assert foreign(["Where is the order?", "Ja, ok"], ["en"]) == [False, False]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("nb", "Takk for hjelpa, det var bra."),
        ("hr", "Hvala vam puno na pomoći."),
        ("id", "Terima kasih banyak, saya suka."),
        ("nl", "Dit is my hand, dat is warm."),
        ("es", "Vale, está perfecto, adiós."),
        ("ru", "Да, так добре"),
        ("zh", "好的"),
        ("en", "sudo apt-get install libfoo2 /usr/lib/x86_64"),
    ],
)
def test_a_known_language_is_not_taken_for_its_neighbour(language, text):
    assert foreign([text], [language]) == [False]


@pytest.mark.parametrize("languages", [[], ["en", "haw"]])
def test_nothing_is_foreign_unless_the_detector_has_every_language(languages):
    assert foreign([GERMAN, "", THAI], languages) == [False] * 3


@given(st.lists(st.text(), max_size=4))
def test_any_text_gets_a_verdict(texts):
    assert len(foreign(texts, ["en", "de"])) == len(texts)
