import random

import pytest

from turntag.data import read_dialogues, turn_values

NAMES = ["Nora Vik", "omar", "+49 171 234 5678", "🌸", "Pia from the Tuesday evening pottery class", 'Bob "Bobby" Ek']
WHATSAPP = [
    "3/14/24, 7:{m} PM - ",
    "3/14/24, 7:{m}\u202fPM - ",
    "14/03/2024, 7:{m} pm - ",
    "14.03.24, 19:{m} - ",
    "14.03.24, 7:{m} nachm. - ",
    "14.03.24 um 19:{m} - ",
    "14-03-2024 19:{m} - ",
    "14/03/2024 à 19:{m} - ",
    "14/03/24, 7:{m} da tarde - ",
    "14/3/24, 7:{m}\u00a0p.\u00a0m. - ",
    "14.3.2024 klo 19.{m} - ",
    "14.03.2024, 19.{m} - ",
    "14. 3. 2024 19:{m} - ",
    "14.03.24 г., 19:{m} ч. - ",
    "14.03.2024 ÖS 7:{m} - ",
    "2024-03-14 19 h {m} - ",
    "2024. 03. 14. 19:{m} - ",
    "2024. 3. 14. 오후 7:{m} - ",
    "2024년 3월 14일 오후 7:{m} - ",
    "2024/3/14 下午7:{m} - ",
    "2024/03/14 19:{m} - ",
    "19:{m}, 14/03/2024 - ",
    "7:{m} PM, Mar 14 - ",
    "Mar 14, 7:{m} PM - ",
    "١٤\u200f/٣\u200f/٢٠٢٤، ٧:{m} م - ",
    "14/3/24, 7:{m} अपराह्न - ",
    "[14.03.24, 19:{m}:05] ",
    "[3/14/24, 7:{m}:05\u202fPM] ",
    "[14/3/24, 7:{m}:05 p. m.] ",
    "[14.3.2024 klo 19.{m}.05] ",
    "[2024/3/14 下午7:{m}:05] ",
    "[14/3/2567 BE, 19:{m}:05] ",
    "[19:{m}, 14/03/2024] ",
    "[14/03, 19:{m}] ",
    "14.03.24 19:{m}:05: ",
]


@pytest.mark.parametrize("stamp", WHATSAPP)
def test_whatsapp_in_any_locale(stamp, save):
    rng = random.Random(stamp)
    more = ["Place: the dairy", "10:30 suits me", "omar: said so", "1. Glaze: two coats", "See you at 10:30", "- x: y"]
    notices = ["Omar left", 'Omar changed the subject from "A: b" to "C: d"', "Messages are end-to-end encrypted."]
    lines, expected = [stamp.format(m=10) + notices[2]], []
    for minute in range(10, 40):
        name, text = rng.choice(NAMES), [rng.choice(["Hi", "Note: 10:30", "<3"]), *rng.sample(more, rng.randrange(3))]
        lines.append(f"{stamp.format(m=minute)}{name}: " + "\n".join(text))
        lines += [stamp.format(m=minute) + rng.choice(notices)] * (minute % 7 == 0)
        expected.append((name, " ".join(text)))
    (dialogue,) = read_dialogues(save("chat.txt", "\n".join(lines)))
    assert [(turn["speaker"], turn["text"]) for turn in dialogue["turns"]] == expected
    assert all(str(minute) in time for minute, time in enumerate(turn_values(dialogue, "time"), 10))


@pytest.mark.parametrize(
    "heading",
    ["{name}  0:{m}", "{name} 0:{m}", "[{name}] 10:{m}:04", "[3/14 9:{m} AM] {name}", "0:0:{m}.0 --> 0:1:0.0\n{name}"],
)
def test_any_name_may_head_a_turn(heading, save, said):
    texts = ["See you at 10:30", "Note: no", "ok", "Do this\n1. Glaze: twice\n2. Fire: once", "Yes", "Fine."]
    turns = list(zip(NAMES, texts, strict=True))
    content = "".join(f"{heading.format(name=name, m=m)}\n{text}\n\n" for m, (name, text) in enumerate(turns, 10))
    assert said(save("chat.txt", content)) == [[f"{name}: {' '.join(text.split())}" for name, text in turns]]


TWO = ["Ana Silva: Is it ready?", "Ben: Yes. It left."]
LAYOUTS = {
    "irssi": "--- Log opened Thu Mar 14 19:09:00 2024\n19:09 -!- Ben [b@host] has joined #x\n"
    "19:10 <@ana> ben: ready?\n19:11  * ben nods\n19:12 < ben> Yes.\n--- Log closed Thu Mar 14 19:13:00 2024",
    "znc": "[19:08:00] *** Joins: ana (a@host)\n[19:09:00] *** Joins: ben (b@host)\n"
    "[19:10:00] <ana> ben: ready?\n[19:12:00] <ben> Yes.",
    "ubuntu": "=== cy is now known as di\n[19:10] <ana> ben: ready?\n=== cy [c@host] has left #x\n[19:12] <ben> Yes.",
    "weechat": "2024-03-14 19:09:00\t-->\tben (b@host) has joined #x\n2024-03-14 19:10:00\t@ana\tben: ready?\n"
    "2024-03-14 19:11:00\t--\tMode #x: +o\n2024-03-14 19:12:00\tben\tYes.",
    "hexchat": "**** BEGIN LOGGING AT Thu Mar 14 19:09:00 2024\n\nMar 14 19:09:00 *\tNow talking on #x\n"
    "Mar 14 19:10:00 <ana>\tben: ready?\nMar 14 19:12:00 <ben>\tYes.",
    "mostly notices": "2024-03-14 19:09:00\t-->\tben has joined #x\n2024-03-14 19:09:01\t--\tTopic: x\n"
    "2024-03-14 19:10:00\tana\tben: ready?\n2024-03-14 19:11:00\t *\tben nods\n2024-03-14 19:12:00\tben\tYes.",
    "mirc": "Session Start: Thu Mar 14 19:09:00 2024\nSession Ident: #x\n[19:10] <ana> ben: ready?\n"
    "[19:12] <+ben> Yes.\nSession Close: Thu Mar 14 19:13:00 2024",
    "no times": "<ana> ben: ready?\n* cy has joined #x\n<ben> Yes.",
}


@pytest.mark.parametrize("client", LAYOUTS)
def test_irc(client, save, said):
    assert said(save("x.log", LAYOUTS[client])) == [["ana: ben: ready?", "ben: Yes."]]


@pytest.mark.parametrize(
    "content",
    [
        # Teams
        "Review-20240314-Meeting Recording\nMarch 14, 2024, 4:00PM\n1h 1m 6s\n\nAna Silva started transcription\n\n"
        "Ana Silva   0:03\nIs it ready?\n\nBen   1:00:07\nYes.\nIt left.\n\nAna Silva stopped transcription",
        "Transkript\n14. März 2024, 09:10\nAna Silva   0:03\nIs it ready?\nBen   0:07\nYes. It left.\n"
        "Ana Silva hat die Transkription beendet",
        "Ana Silva\n0:03\nIs it ready?\n\nBen\n0:07\nYes.\nIt left.",
        "00:00:01.000 --> 00:00:02.000\nAna Silva\nIs it ready?\n\n00:00:03.000 --> 00:00:04.000\nBen\nYes. It left.",
        "[3/14 9:10 AM] Ana Silva\n    Is it ready?\n[3/14 9:11 AM] Ben\n    Yes.\nIt left.",
        "[9:10 AM] Ana Silva\nIs it ready?\n[Yesterday 9:11 AM] Ben\nYes. It left.",
        "Ana Silva\n0 minutes 3 seconds0:03\nAna Silva 0 minutes 3 seconds\nIs it ready?\n"
        "B\n\nBen\n1 minute 7 seconds1:07\nBen 1 minute 7 seconds\nYes. It left.",
        # Word's and other transcription services
        "Audio file\ncall.mp3\nTranscript\n00:00:01 Ana Silva\nIs it ready?\n00:00:03 Ben\nYes. It left.",
        "Ana Silva (00:01):\nIs it ready?\n\nBen (00:03):\nYes. It left.",
        "Ana Silva (00:01): Is it ready?\nBen (00:03): Yes. It left.",
        "Ana Silva: [00:00:01] Is it ready?\nBen: [00:00:03] Yes. It left.",
        "Ana Silva    00:00:01    Is it ready?\nBen    00:00:03    Yes. It left.",
        "[00:00:01 - 00:00:02] Ana Silva: Is it ready?\n[00:00:03 - 00:00:04] Ben: Yes. It left.",
        "[00:00:01.000 --> 00:00:02.000]  Ana Silva: Is it ready?\n[00:00:03.000 --> 00:00:04.000]  Ben: Yes. It left.",
        "00:00:00\nAna Silva: Is it ready?\n00:01:00\nBen: Yes. It left.\nTranscription ended after 00:01:30",
        "Title: Review\nDate: Thursday\nAttendees: Ana, Ben\nAna Silva  0:03\nIs it ready?\nBen  0:07\nYes. It left.",
        # Otter
        "Review\nThu, Mar 14, 2024 9:10AM • 0:45\nSUMMARY KEYWORDS\nkiln, glaze\nSPEAKERS\nAna Silva, Ben\n\n"
        "Ana Silva  00:03\nIs it ready?\n\nBen  00:07\nYes. It left.\n\nTranscribed by https://otter.ai\n",
        # Zoom
        "09:10:13 From Ana Silva to Everyone:\n\tIs it ready?\n09:11:13 From Ben To Ana Silva(Direct Message):\n"
        '\tReplying to "Is it ready?"\n\t\n\tYes.\n\tIt left.\n'
        '09:12:00 From Cy to Everyone:\n\tReacted to "Yes." with 👍',
        "2024-03-14 09:10:13 From Ana Silva to Everyone:\n\tIs it ready?\n\n"
        "2024-03-14 09:11:13 From Ben to Everyone:\n\tYes. It left.",
        "09:10:13\t From  Ana Silva  to  Everyone : Is it ready?\n09:11:13\t From Ben : Yes. It left.",
        "09:10:13 Von Ana Silva an Alle:\n\tIs it ready?\n09:11:13 Von Ben an Alle:\n\tYes. It left.",
        '00:10:13\tAna Silva:\tIs it ready?\n00:10:20\tCy:\tReacted to "Is it" with 👍\n00:11:13\tBen:\tYes.\nIt left.',
        # Pasted from Slack, Telegram and Discord
        "Ana Silva  9:10 AM\nIs it ready?\nBen  9:11 AM\nYes.\nIt left.",
        "Ana Silva, [14.03.2024 19:10]\nIs it ready?\n\nBen, [14.03.2024 19:11]\nYes. It left.",
        "Ana Silva — 03/14/2024 9:10 AM\nIs it ready?\nBen — Today at 9:11 AM\nYes. It left.",
        # Support chats and typed ones
        "Chat started: 2024-03-14 09:10\n(09:10:01) *** Ana Silva joined the chat ***\n"
        "(09:10:05) Ana Silva: Is it ready?\n(09:10:25) Ben: Yes.\nIt left.\n(09:11:00) *** Ben left the chat ***",
        "Conversation with Kiln\n---\n09:10 AM | Ana Silva: Is it ready?\n\n--- March 15, 2024 ---\n\n"
        "09:11 AM | Ben: Yes. It left.\n\n---\nExported from Kiln on March 15, 2024 at 10:00 AM",
        "Ana Silva: (00:01)\nIs it ready?\n\nBen: (00:03)\nYes. It left.",
        "Ana Silva ( 5s ): Is it ready?\nBen ( 1m 3s ): Yes. It left.",
        "09:10 AM | Ana Silva: Is it ready?\n09:11 AM | Ben: Yes. It left.",
        "[Thursday, March 14, 2024 9:10 AM] Ana Silva: Is it ready?\n[Fri, Mar 15, 2024 9:11 AM] Ben: Yes. It left.",
        "14 March 2024 09:10 Ana Silva: Is it ready?\n14 March 2024 09:11 Ben: Yes. It left.",
        "2024-03-14T09:10:00+01:00 Ana Silva: Is it ready?\n2024-03-14T09:11:00.123Z Ben: Yes. It left.",
        "[2024-03-14] Ana Silva: Is it ready?\n[2024-03-15] Ben: Yes. It left.",
        "1 Ana Silva: Is it ready?\n2 Ben: Yes. It left.",
        "[0.00s -> 2.00s] Ana Silva: Is it ready?\n[2.00s -> 4.00s] Ben: Yes. It left.",
        "(09:10:05) Ana Silva: Is it ready?\n(09:10:25) Ben: Yes. It left.\n============\nNAME: Ana",
        *(
            f"{stamp.format(1)}Ana Silva: Is it ready?\n{stamp.format(2)}Ben: Yes.\nIt left."
            for stamp in ("Thu 9:1{} AM ", "[Mar 1{}] ", "20240314 09:1{} ", "9.1{} ", "<09:1{}> ")
        ),
        *(
            f"{number.format(1)}Ana Silva: Is it ready?\n{number.format(2)}Ben: Yes.\nIt left."
            for number in ("#{} ", "Turn {} - ", "{}: ", "{}.", "> ", "* ")
        ),
        "Ana Silva - 9:10 AM: Is it ready?\nBen - 9:11 AM: Yes. It left.",
        "1) Ana Silva: Is it ready?\n2) Ben: Yes.\nIt left.",
        "[1] Ana Silva: Is it ready?\n[2] Ben: Yes. It left.",
        "- Ana Silva: Is it ready?\n- Ben: Yes. It left.",
        "[00:01] Ana Silva: Is it ready?\nBen: Yes. It left.",
        "[9:10] Ana Silva: Is it ready?\n[9:11] Ben has joined the chat.\n[9:12] Ben: Yes. It left.",
        "\ufeff[\ufeff14.03.24, 19:10:05] Ana Silva: Is it ready?\n\ufeff[14.03.24, 19:11:05] Ben: Yes. It left.",
        "14.03.24, 19:10 - Ana Silva: Is it ready?\n14.03.24, 19:11 – Ben: Yes. It left.",
        "[Thu Mar 14 19:10:05 2024] Ana Silva: Is it ready?\n[Thu Mar 14 19:11:05 2024] Ben: Yes.\nIt left.",
        "Donnerstag, 14. März, 19:10 - Ana Silva: Is it ready?\nFreitag, 15. März, 19:11 - Ben: Yes. It left.",
        "00:01.000 --> 00:02.000\n<v Ana Silva>Is it ready?</v>\n00:03.000 --> 00:04.000\n<v Ben>Yes. It left.</v>",
    ],
    ids=lambda content: content[:30],
)
def test_layouts(content, save, said):
    assert said(save("chat.txt", content)) == [TWO]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "[1/2/24, 9:00:00] Club: \u200eMessages are encrypted.\n\u200e[1/2/24, 9:01:00] A: \u200eBild weggelassen\n"
            "\u200e[1/2/24, 9:02:00] ~\u202fB: Look \u200e<attached: 1.jpg>\n"
            "[1/2/24, 9:03:00] \u202a+1 555\u202c: Oh \u200e<This message was edited>",
            ["A: ", "~ B: Look", "+1 555: Oh"],
        ),
        (
            "1/2/24, 9:00 - A: <Medien ausgeschlossen>\n1/2/24, 9:01 - B: IMG-1-WA0001.jpg (file attached)\nLook\n"
            "1/2/24, 9:02 - A:\n1/2/24, 9:03 - B: 1/2/24, 9:00 - A: quoted",
            ["A: ", "B: Look", "A: ", "B: 1/2/24, 9:00 - A: quoted"],
        ),
        (
            "1/2/24, 9:00 - A: Hi\n[1/1, 8:00] C: a\n[1/1, 8:01] D: b\n1/2/24, 9:01 - B left",
            ["A: Hi [1/1, 8:00] C: a [1/1, 8:01] D: b"],
        ),
        ("1/2/24, 9:00 - A left\n1/2/24, 9:01 - B left\n1/2/24, 9:02 - c: Hi", ["c: Hi"]),
        ("[1/2/24, 9:00:00] A: \u200eA left\n[1/2/24, 9:01:00] B: \u200eWhy?", ["B: Why?"]),
        ("1/2/24, 9:00 - A: \u200eHi\n1/2/24, 9:01 - B: Yo", ["A: Hi", "B: Yo"]),
        ("(9:00) *** A joined the chat ***\n(9:01) A: Hi", ["A: Hi"]),
        ("1/2/24, 9:00 - Chats are encrypted. See: x\n1/2/24, 9:01 - <3 B: <hugs>", ["<3 B: <hugs>"]),
        (
            "1/2/24, 9:00 - A: Look\n*** sale ***\n1/2/24, 9:01 - B: x.com (the shop)",
            ["A: Look *** sale ***", "B: x.com (the shop)"],
        ),
        ("0:01\nHello all.\nA  0:10\nHi\nKiln Corp.  0:11\nYo", ["Hello all.", "A: Hi", "Kiln Corp.: Yo"]),
        ("ana 0:10\nHi\n\nben o 0:11\nYo", ["ana: Hi", "ben o: Yo"]),
        ("A (0:01): Do\n1. Open: it\n2. Shut: it\nB (0:02): Ok", ["A: Do 1. Open: it 2. Shut: it", "B: Ok"]),
        ("[0:01] A: Do\n1. X: a\n2. Y: b\n3. Z: c\n[0:02] B: Ok", ["A: Do 1. X: a 2. Y: b 3. Z: c", "B: Ok"]),
        ("0:0:1.0 --> 0:0:2.0\nA\nHi\n0:0:2.0 --> 0:0:3.0\nyes\n0:0:3.0 --> 0:0:4.0\nB\nYo", ["A: Hi", "yes", "B: Yo"]),
        ("1. A: Hi\n* X: a\n* Y: b\n* Z: c\n2. B: Ok", ["A: Hi * X: a * Y: b * Z: c", "B: Ok"]),
        (
            "0:01\nA: Hi.\n0:02\nB: See\n9:00 Tea\nhere\n9:30 Talk\nthere",
            ["A: Hi.", "B: See 9:00 Tea here 9:30 Talk there"],
        ),
        ("A  0:01\nHi.\n0:30\nAnd so.\nB  0:40\nOk", ["A: Hi.", "A: And so.", "B: Ok"]),
        ("1/2/24, 9:00 - A: a\nname,date,message\n1/2/24, 9:01 - B: b, c", ["A: a name,date,message", "B: b, c"]),
        ("0:0:1.0 --> 0:0:2.0\nnora\nHi\n0:0:3.0 --> 0:0:4.0\nOmar\nYes", ["nora: Hi", "Omar: Yes"]),
        ("A: See\n10:30 <c> x\nB: Ok", ["A: See 10:30 <c> x", "B: Ok"]),
        (
            "A: When?\n10:30 Monday\nB: Or\n11:00 Friday\nA: Ok",
            ["A: When? 10:30 Monday", "B: Or 11:00 Friday", "A: Ok"],
        ),
        ("Start 10:00\nEnd 11:00\nA: Hi\nB: Yo", ["Start 10:00 End 11:00", "A: Hi", "B: Yo"]),
        ("Session Start: Thu\nSession Ident: #x\n[9:00] <a> hi\n[9:01] <b> yo", ["a: hi", "b: yo"]),
        ("so\n" * 20 + "A  0:01\nHi\nB  0:02\nYo", ["so"] * 20 + ["A  0:01", "Hi", "B  0:02", "Yo"]),
        ("[0:01] A: a\nB: b\n[0:30] A: c\nB: d", ["A: a", "B: b", "A: c", "B: d"]),
        ("[0:01] A: a\n[0:05] b\n[0:30] B: c", ["A: a", "A: b", "B: c"]),
        ("A: Do\n1. Open: it\n2. Shut: it\n3. Go: on\nB: Ok", ["A: Do 1. Open: it 2. Shut: it 3. Go: on", "B: Ok"]),
        ("A: When?\nMonday 10:30\nTuesday 11:00\nB: Ok", ["A: When? Monday 10:30 Tuesday 11:00", "B: Ok"]),
        ("A 0:01\nSee you at 10:30\n\nB 0:02\nNote: no", ["A: See you at 10:30", "B: Note: no"]),
        ("A 0:01\nHi\n\nPia from pottery 0:02\nYo\nyo\n\nA 0:03\nOk", ["A: Hi", "Pia from pottery: Yo yo", "A: Ok"]),
        (
            "A: Hi\nB: Hi\nA: Here:\nColour: red\nIBAN: DE123\nB: Ok",
            ["A: Hi", "B: Hi", "A: Here: Colour: red IBAN: DE123", "B: Ok"],
        ),
        (
            "A: Hi\nB: Who?\nA: Me.\nKundennummer: 48213\nB: Ok\nCy: Hi",
            ["A: Hi", "B: Who?", "A: Me. Kundennummer: 48213", "B: Ok", "Cy: Hi"],
        ),
        ("A: Hi\nB: Order?\nA: 48213\nB: Ok", ["A: Hi", "B: Order?", "A: 48213", "B: Ok"]),
        ("A: Hi\n[Laughter] Oh\n[sighs] no\nB: Ok", ["A: Hi [Laughter] Oh [sighs] no", "B: Ok"]),
        ("A: I left the meeting\nB: Cy joined the meeting", ["A: I left the meeting", "B: Cy joined the meeting"]),
        ("A  0:01\nHi\nB  0:02\nOk.\nsend me the transcript please", ["A: Hi", "B: Ok. send me the transcript please"]),
        ("0:01\nso we began\n0:04\nand went on", ["so we began", "and went on"]),
        (
            "0:01\nYes\nthat is it\n0:04\nwe began there\nand went on",
            ["Yes", "that is it", "we began there", "and went on"],
        ),
        ("[0:01] Hello there.\n[0:04] Hi.", ["Hello there.", "Hi."]),
        (
            "2024-01-02 09:00 Hello there\n2024-01-02 09:01 Note: no\n2024-01-02 09:02 Bye",
            ["Hello there", "Note: no", "Bye"],
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_speech_and_whose(content, expected, save, said):
    assert said(save("chat.txt", content)) == [expected]
