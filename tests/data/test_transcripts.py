import pytest

from turntag.data import read_dialogues
from turntag.errors import InputError


@pytest.mark.parametrize(
    "line",
    [
        "Ana: Hi",
        "Ana:Hi",
        "Ana : Hi",
        "Ana：Hi",
        "**Ana:** Hi",
        "[Ana]: Hi",
        "Ana:\nHi",
        "10:30 Ana: Hi",
        "[00:01:02.5] Ana: Hi",
        "Ana [10:30 AM]: Hi",
        "Ana 10:30: Hi",
        "10:30\nAna: Hi",
        "1/2/24, 10:30 - Ana: Hi",
        "[2024-01-02 10:30:00] Ana: Hi",
    ],
)
def test_ways_to_open_a_turn(line, save, said):
    assert said(save("chat.txt", f"{line}\n\nBen: Bye")) == [["Ana: Hi", "Ben: Bye"]]


@pytest.mark.parametrize(
    "line",
    [
        "10:30",
        "10:30 is fine",
        "at 10:30 sharp",
        "https://example.com/a",
        "the reason is this: it broke",
        "question: why?",
        "  Order: 48213",
        "ID:42",
        "Thanks :)",
        "name, date, message",
    ],
)
def test_lines_that_go_on_with_the_turn(line, save, said):
    assert said(save("chat.txt", f"Ana: See\n{line}\nBen: Bye")) == [[f"Ana: See {line.strip()}", "Ben: Bye"]]


@pytest.mark.parametrize(
    "name",
    [
        "Dr. van der Berg",
        "Speaker 2",
        "Support agent",
        "SPEAKER_01",
        "李明",
        "Иван",
        "Tom Price",
        "Kim (she/her)",
        "bob",
    ],
)
def test_names(name, save, said):
    assert said(save("chat.txt", f"Ana: Hi.\n{name}: Bye"), "speaker") == [["Ana", name]]


def test_no_text_is_lost(save, said):
    assert said(save("a.txt", "Monday's call\nAna: Hi\nBen: Bye")) == [["Monday's call", "Ana: Hi", "Ben: Bye"]]
    assert said(save("b.txt", "Hi\n\n10:30 suits me\nNote: bring cake"), "text") == [
        ["Hi", "10:30 suits me", "Note: bring cake"]
    ]


def test_a_quoted_header_makes_no_table_of_a_transcript(save, said):
    path = save("a.txt", "Ana: Try\nname,message\nBen: Thanks, bye")
    assert said(path) == [["Ana: Try name,message", "Ben: Thanks, bye"]]


def test_time_stamps_come_through(save):
    (dialogue,) = read_dialogues(save("chat.txt", "[10:30] Ana: Hi\nBen: Bye"))
    assert dialogue["extras"] == {"time": ["10:30", None]}


def cues(*texts, step=1):
    blocks = [f"c/{n}\n00:{n * step:02}.000 --> 00:{n * step + 1:02}.000 line:0\n{t}" for n, t in enumerate(texts)]
    return "\n\n".join(["WEBVTT\nKind: captions", "NOTE made up\nfor tests", *blocks]) + "\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            cues("Ana: Can we", "Ana: go?", "Ana: Now.", "Ben: No,", "sorry."),
            ["Ana: Can we go?", "Ana: Now.", "Ben: No, sorry."],
        ),
        (cues("<v.loud A &amp; B>Note: <i>1</i> &lt; 2\nOK.</v><v C>Yes."), ["A & B: Note: 1 < 2 OK.", "C: Yes."]),
        (
            cues("- Ready?\n- Yes", "we are.", "I was...", "...thinking."),
            ["Ready?", "Yes we are.", "I was... ...thinking."],
        ),
        (cues("so we began", "and later", step=10), ["so we began", "and later"]),
        (cues("<c.red>If a <b and c> d</c>, see Q&notes."), ["If a <b and c> d, see Q&notes."]),
        (cues(" \nso<00:00.500><c> we</c>", "so we\n ", "so we\nleft<00:02.500><c> it</c>"), ["so we left it"]),
        (cues("so<00:00.500><c> we</c>", "so<c.red> we\n </c>", "so we\nleft"), ["so we left"]),
        (cues("―Ready?\n―Yes."), ["Ready?", "Yes."]),
        (cues("[ana] Hi.", "[ben] Yo.", "[ana] Ok."), ["ana: Hi.", "ben: Yo.", "ana: Ok."]),
        (
            cues("A: Hi.", "Bo Ek - the Quay Studio: Yo", "all."),
            ["A: Hi.", "Bo Ek - the Quay Studio: Yo all."],
        ),
        (cues("No.", "No."), ["No.", "No."]),
        (cues("Hi.", "Paris: no.", "Ok.", "Rome: yes.", "Go."), ["Hi.", "Paris: no.", "Ok.", "Rome: yes.", "Go."]),
        (cues("So\n \nwe left.", " "), ["So we left."]),
        (cues("Hi.") + "\n00:02.000 --> 00:03.000\n", ["Hi."]),
        (
            cues("Well.", "Step one: ship.", "Plan B: wait.", "Why?", "Fine."),
            ["Well.", "Step one: ship.", "Plan B: wait.", "Why?", "Fine."],
        ),
        (cues("[Music] Hi.", "[Applause] Bye."), ["[Music] Hi.", "[Applause] Bye."]),
        (cues("A: Hi.", "the room at the back of the shop: Yo."), ["A: Hi.", "the room at the back of the shop: Yo."]),
        (
            cues("A: Hi.", "A: One thing: no.", "B: Yes.\nThe plan: go."),
            ["A: Hi.", "A: One thing: no.", "B: Yes. The plan: go."],
        ),
        (cues("(speaker 0) Hi.", "(speaker 1) Yo."), ["speaker 0: Hi.", "speaker 1: Yo."]),
        (cues("How many?", "42", ""), ["How many?", "42"]),
    ],
)
def test_cues(content, expected, save, said):
    assert said(save("chat.vtt", content)) == [expected]


def test_a_joined_turn_spans_its_cues(save):
    (dialogue,) = read_dialogues(save("chat.vtt", cues("Ana: Can we", "go?", "Ben: No.")))
    assert dialogue["extras"] == {"start": [0, 2], "end": [2, 3]}


@pytest.mark.parametrize("end", ["\n2\n00:00:0", "\nStray words\n"])
def test_cut_off_captions_are_refused(end, save, said):
    with pytest.raises(InputError, match=r"line 11: .*cut off"):
        said(save("chat.vtt", cues("Hi.") + end))
