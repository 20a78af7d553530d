"""The report, in real browsers."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reporting.browsers import BROWSERS, HEIGHT
from turntag.reporting import render_report

MARKUP = [
    "</script><b id=injected>x</b>",
    "<!--<script>",
    "__proto__",
    "constructor",
    "$title ${script} &amp; \\u003c '\"",
    "a\ud800b\u2028c",
    "W" * 300,
]


@pytest.fixture(scope="module", params=BROWSERS)
def tab(request):
    with BROWSERS[request.param]() as tab:
        yield tab


@pytest.fixture
def report(tab, tmp_path):
    """Open a report from a file. The test fails if the page logs an error or asks for anything else."""
    names = (tmp_path / f"report-{number}.html" for number in range(99))

    def open_report(*arguments, at="overview", width=1280, **options):
        (path := next(names)).write_text(render_report(*arguments, **options), encoding="utf-8")
        tab.open(f"{path.as_uri()}#{at}", width)
        return tab

    tab.events.clear()
    yield open_report
    tab.texts("main")
    assert not [event for event in tab.events if not event.startswith(tmp_path.as_uri())]


def test_overview(report, dialogues, polarity):
    page = report(dialogues, polarity, title="Support")
    assert page.run("document.title") == "Support"
    assert page.texts(".tile strong") == ["3", "9", "3", "1", "22%"]
    assert page.texts("[aria-label=Acts] .mix > *") == ["inform", "", "78%", "7", "question", "", "22%", "2"]
    assert page.texts("[aria-label=Sentiments] .name") == ["●neutral", "▲joy", "▼anger"]
    assert page.texts(".row .id") == ["refund", "plain", "thanks"]
    assert page.texts(".row .excerpt")[0] == "Cy That is a disgrace."
    assert page.texts("tbody tr:first-child td")[:4] == ["Bo", "2", "3", "inform100%"]

    page.click(".mix", "joy")
    assert page.texts(".results .id") == ["refund", "thanks"]
    page.back()
    assert page.texts("nav [aria-current]") == ["Overview"]


def test_chat_and_sentiment_over_time(report, dialogues, polarity):
    page = report(dialogues, polarity, at="dialogues")
    assert page.texts(".text") == [turn["text"] for turn in dialogues[2]["turns"]]
    assert page.texts(".turn:last-child .chip") == ["inform99%", "≠ gold:thank", "▲joy60%"]
    assert page.texts(".lane .name") == ["Cy", "Bo"]
    assert page.texts(".lane:first-child a:has(.negative)") == ["Turn 2: anger"]
    page.click(".lane a:has(.positive)")
    assert page.texts(".turn[aria-current] .text") == ["Have a nice day!"]

    page.click(".row", "plain")
    assert page.texts(".turn .who") == ["Speaker 1", "Speaker 2"]
    assert page.texts(".unsure") == ["●neutral40% ?"]


def test_search_and_filters(report, dialogues, polarity):
    page = report(dialogues, polarity, at="dialogues")
    cases = [
        ({"Search": "$5 (net"}, ["thanks"], "1 turn in 1 dialogue"),
        ({"Search": ".*"}, [], "0 turns in 0 dialogues"),
        ({"Search": "plain"}, ["plain"], "2 turns in 1 dialogue"),
        ({"Search": "ready", "Speaker": "Bo"}, ["refund"], "1 turn in 1 dialogue"),
        ({"Act": "question"}, ["refund", "thanks"], "2 turns in 2 dialogues"),
        ({"Sentiment": "joy", "Speaker": "Cy"}, [], "0 turns in 0 dialogues"),
        ({"Confidence": "Below 60%"}, ["plain", "thanks"], "2 turns in 2 dialogues"),
        ({"Outcome": "Ends well"}, ["thanks"], "3 turns in 1 dialogue"),
    ]
    for filters, ids, status in cases:
        for name, value in filters.items():
            page.set(name, value)
        assert (page.texts(".results .id"), page.texts(".results .note")) == (ids, [status]), filters
        page.click("button", "Clear filters")

    page.set("Order", "As given")
    assert page.texts(".results .id") == ["thanks", "plain", "refund"]
    page.set("Search", "ready")
    page.click("label", "Only matches")
    assert (page.texts(".text"), page.texts(".text mark")) == (["Is it ready?"], ["ready"])


def test_scores_and_confident_mistakes(report, dialogues, polarity):
    page = report(dialogues, polarity, at="scores")
    assert page.texts(".part") == ["Acts"]
    assert page.texts(".tile strong")[:2] == ["35.4", "57.1"]
    assert page.texts(".matrix tbody th") == ["inform", "thank", "directive", "question"]
    assert "".join(page.texts(".matrix tbody td")) == "3000" + "2000" + "0001" + "0001"
    assert page.texts("[aria-label='Scores by class'] tr:first-child td") == ["inform", "60.0", "100.0", "75.0", "3"]
    assert page.texts(".mistake .excerpt") == ["Bo Have a nice day!", "Cy Where is my refund?", "Ana Lovely!"]

    page.click("[title$='of thank predicted as inform'] button")
    assert page.texts("[aria-label='Confident mistakes'] > header .note") == ["2 mistakes, most confident first"]
    assert page.texts("[aria-pressed=true]") == ["2"]
    assert page.texts(".mistake .who") == ["Bo", "Ana"]
    page.click(".mistake", "Lovely!")
    assert page.texts(".turn[aria-current] .text") == ["Lovely!"]
    page.back()
    page.reload()
    assert (page.texts(".mistake .who"), page.texts("[aria-pressed=true]")) == (["Bo", "Ana"], ["2"])
    page.click("a", "Show all")
    assert (len(page.texts(".mistake")), page.texts("[aria-pressed=true]")) == (3, [])


def test_unknown_polarity_shows_the_mix_and_no_ranking(report, dialogues):
    page = report(dialogues)
    assert page.texts("[aria-label=Sentiments] .name") == ["neutral", "joy", "anger"]
    assert page.texts(".row .id") == ["thanks", "plain", "refund"]
    assert not page.texts(".rank, .row .chip, [aria-label=Outcomes]")
    page.click(".row")
    assert page.texts(".lane .name") == ["Ana: neutral", "Ana: joy", "Bo: neutral"]


@pytest.mark.parametrize(
    ("turns", "chips"),
    [
        ([], []),
        ([[]], []),
        ([{"text": "Hi", "act": "greet", "act_score": 1}], ["greet100%"]),
        ([[], [{"text": "No", "sentiment": "anger", "sentiment_score": 1}]], ["▼anger100%", "is upset"]),
    ],
)
def test_one_task_or_no_turns(report, polarity, turns, chips):
    page = report(turns, polarity)
    assert page.texts("nav a") == ["Overview", "Dialogues", "Speakers", "Terms"]
    for name in ("Terms", "Speakers", "Dialogues"):
        page.click("nav a", name)
    assert page.texts(".turn .chip") == chips


def test_markup_stays_text_and_fits_a_phone(report):
    turns = [
        {"speaker": text, "text": text, "act": text, "sentiment": text, "act_score": 1, "sentiment_score": 1}
        | {"gold_act": MARKUP[0], "gold_sentiment": text}
        for text in MARKUP
    ]
    title = "</title>" + MARKUP[0] + MARKUP[4]
    page = report([{"id": text, "turns": turns} for text in MARKUP], {"__proto__": -1}, title=title, width=360)
    assert page.texts("title:not(svg *), h1") == [title, title]
    places = {
        "overview": ["[aria-label=Acts] .name"],
        "dialogues": [".results .id"],
        "dialogues?id=constructor": [".text", ".turn .who", ".turn .act bdi"],
        "speakers": ["td .link"],
        "scores": ["[aria-label='Act scores'] .matrix tbody th"],
    }
    for place, selectors in places.items():
        page.run(f"location.hash = {place!r}")
        for selector in selectors:
            assert sorted(page.texts(selector)) == sorted(MARKUP), selector
        assert not page.texts("#injected")
        assert page.run("document.documentElement.scrollWidth") <= 360, place


def test_a_phone_shows_the_list_or_the_chat(report, dialogues, polarity):
    page = report(dialogues, polarity, at="dialogues", width=360)
    assert not page.shows(".chat")
    page.click(".row", "thanks")
    assert page.texts(".chat h2") == ["thanks"]
    assert not page.shows(".results")
    page.click("a", "All dialogues")
    assert page.shows(".results")


def test_a_large_input_keeps_the_document_small_and_every_turn_within_reach(report, polarity):
    turns = [
        {"speaker": f"s{at % 3000}", "text": f"text {at}.", "sentiment": "joy", "sentiment_score": 0.9}
        for at in range(10_000)
    ]
    page = report([turns, *([turn] for turn in turns[:2000])], polarity, at="dialogues")
    page.set("Search", "text 9876.")
    assert page.texts(".turn:has(.match) .text") == ["text 9876."]
    page.click(".turns [aria-label='Last page']")
    assert page.texts(".text")[-1] == "text 9999."
    assert page.run("document.querySelectorAll('*').length") < 3000

    page.click("nav a", "Speakers")
    page.set("Find a speaker", "s2999")
    page.click("td a", "s2999")
    assert page.texts(".results .note") == ["3 turns in 1 dialogue"]


def turn(text, speaker="Ana", sentiment="neutral", **more):
    return {"speaker": speaker, "text": text, "sentiment": sentiment, "sentiment_score": 0.9, **more}


def many(count=120, length=1):
    return [{"id": f"t{at}", "turns": [turn(f"text {line}") for line in range(length)]} for at in range(count)]


def test_an_address_leads_to_the_same_dialogue_after_a_rebuild(report, polarity):
    page = report(many()[::-1], polarity, at="dialogues")
    page.set("Search", "t1")
    assert page.texts(".chat h2") == ["t1"]
    link = page.run("location.hash.slice(1)")
    assert link == "dialogues?id=t1&search=t1"
    page = report([{"id": "t1 worse", "turns": [turn("No", sentiment="anger")]}, *many()], polarity, at=link)
    assert (page.texts(".chat h2"), page.run("document.querySelector('input').value")) == (["t1"], "t1")
    page = report(many(1), polarity, at=link, width=360)
    assert "no dialogue with the id “t1”" in page.texts(".chat")[0]
    assert page.shows(".chat")


def test_every_id_has_an_address_of_its_own(report):
    ids = [*MARKUP, "", "", "twice", "twice", "a&turn=1#b?c%/+ d"]
    page = report([{"id": name, "turns": [turn(str(at))]} for at, name in enumerate(ids)], at="dialogues")
    for at in range(len(ids)):
        page.click(f".row:nth-child({at + 1})")
        assert page.texts(".text") == [str(at)]


@pytest.mark.parametrize("width", [1280, 360])
def test_back_and_reload_return_to_the_same_place(report, polarity, width):
    page = report(many(length=20), polarity, at="dialogues", width=width)
    page.set("Search", "te")
    page.set("Search", "text")
    page.set("Order", "Best first")
    # Without scrolling to the button: Firefox's compositor may undo a scroll that closely follows another.
    page.run("""document.querySelector(".list [aria-label='Next page']").click()""")
    page.run("[window, ...document.querySelectorAll('.page')].forEach((pane) => pane.scrollTo(0, 700))")

    def place():
        scrolls = page.run("[scrollY, ...[...document.querySelectorAll('.page')].map((pane) => pane.scrollTop)]")
        return pytest.approx(scrolls, abs=1), page.run("location.hash"), page.texts(".results .id")[0]

    scrolls, *view = place()
    before = (scrolls.expected, *view)
    assert (max(before[0]), before[2]) == (pytest.approx(700, abs=1), "t69")
    page.reload()
    assert place() == before
    page.run("location.hash = 'dialogues?id=t3'")
    page.back()
    assert place() == before
    page.back()
    page.back()
    assert page.run("document.querySelector('input').value") == ""


def test_search_ignores_accents_and_the_shape_of_quotes_and_finds_parts_of_names(report):
    texts = ["I can’t log in", "I can't log in", "Un CAFÉ", "cafe\u0301", "Łódź", "Привет", "किताब", "कताब"]
    named = {"id": "ticket-4821", "turns": [turn("Hi", speaker="José Silva")]}
    page = report([*([turn(text)] for text in texts), named], at="dialogues")
    cases = {"can't  log": ["can’t log", "can't log"], "CAN’T": ["can’t", "can't"], "lodz": ["Łódź"], "ПРИВ": ["Прив"]}
    cases |= dict.fromkeys(["cafe", "café"], texts[2][3:].split() + texts[3:4]) | {"कित": ["कित"]}
    for query, marked in cases.items():
        page.set("Search", query)
        assert page.texts(".results mark") == marked, query
    for query in ("482", "jose"):
        page.set("Search", query)
        assert page.texts(".results .id") == ["ticket-4821"]


def test_filters_mark_only_their_own_turns_and_stay_out_of_the_overviews_links(report, dialogues, polarity):
    page = report(dialogues, polarity, at="dialogues?search=is&speaker=Bo&order=best&id=refund")
    assert page.texts(".turn:has(mark) .text") == ["It is not READY."]
    for link in ((".row", "plain"), ("a", "See all"), (".mix", "inform")):
        page.click("nav a", "Overview")
        page.click(*link)
        assert page.texts(".results .id") == ["refund", "plain", "thanks"]
        assert not page.texts("mark")


def test_speakers_sort_by_the_share_shown_which_leads_to_its_turns(report):
    said = {"Once": ["anger"], "Mild": ["anger", *["neutral"] * 5], "Mixed": ["anger", "fear", "joy", "joy", "joy"]}
    turns = [turn(label, name, label) for name, labels in said.items() for label in labels]
    page = report([turns], {"joy": 1, "anger": -1, "fear": -1}, at="speakers")
    page.set("Order", "Most negative")
    assert page.texts("td .link, .balance .negative bdi") == ["Mixed", "40%", "Mild", "17%", "Once", "100%"]
    page.click(".balance .negative")
    assert page.texts(".turn:has(.match) .text") == ["anger", "fear"]
    page.click("button", "Clear filters")
    page.set("Polarity", "Negative")
    assert page.texts(".results .note") == ["4 turns in 1 dialogue"]


def test_the_keyboard_reaches_the_chat_in_a_few_presses(report, polarity):
    page = report(many(50), polarity, at="dialogues")
    in_chat = "document.querySelector('.chat').contains(document.activeElement)"
    page.run("document.querySelector('.row').focus()")
    assert page.run("[...document.querySelectorAll('.row')].filter((row) => row.tabIndex === 0).length") == 1
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.press(key)
    assert (page.texts(".chat h2"), page.run(in_chat)) == (["t1"], True)
    page.run("document.querySelector('[aria-label=Order]').focus()")
    presses = next(count for count in range(1, 9) if page.press("Tab") or page.run(in_chat))
    assert presses <= 3


@pytest.mark.parametrize("width", [1280, 360])
def test_long_labels_stay_readable(report, width):
    acts = ["acknowledgement", "yes_no_question", "a_rather_long_name_for_an_act", *map(str, range(27))]
    page = report([[turn("Hi", act=act, act_score=1, gold_act=act) for act in acts]], width=width)
    assert page.run("[...document.querySelectorAll('.mix .name')].every((n) => n.scrollWidth <= n.clientWidth)")
    page.click("nav a", "Scores")
    assert page.run(
        "(document.querySelector('.matrix').scrollLeft = 999, document.querySelector('.matrix').scrollLeft)"
    )
    lefts = page.run(
        "['.matrix', '.matrix tbody th'].map((s) => document.querySelector(s).getBoundingClientRect().left)"
    )
    assert lefts[1] >= lefts[0] - 1


@pytest.mark.parametrize("width", [1280, 360])
def test_a_dialogue_is_quoted_by_its_deciding_turn_and_opens_at_it(report, polarity, width):
    turns = [
        turn(f"text {at}", ["Agent", "Customer"][at % 2], signals={"risk": 0.8, "deciding": 0}) for at in range(300)
    ]
    turns[251]["signals"] |= {"deciding": 0.9}
    turns[5] |= {"sentiment": "anger"}
    page = report([turns, [turn("Fine")]], polarity, width=width)
    assert page.texts(".row:first-child :is(.excerpt, .reason, .risk)") == [
        "Customer text 251",
        "is upset",
        "risk 0.65",
    ]
    page.click(".row")
    assert page.texts(".deciding :is(.decides, .text)") == ["deciding turn", "text 251"]
    box = page.run("document.querySelector('.deciding').getBoundingClientRect()")
    assert 0 <= box["top"] < box["bottom"] <= HEIGHT + 1
    assert page.texts(".verdict .note")[0].startswith("Judged by the side of Customer, the customer by role.")
    page.click(".verdict a", "is upset")
    assert page.texts(".turn[aria-current]:has(.reason) .text") == ["text 5"]
    page.click("a", "What the terms mean")
    assert {"Risk", "Deciding turn", "Is upset", "Recovers"} <= set(page.texts("dt"))
    assert all(page.texts("dd"))
    page.click("nav a", "Overview")
    page.click(".mix", "is upset")
    assert page.texts(".results .excerpt") == ["Customer text 5"]


def test_turns_that_were_not_understood_have_no_labels_and_no_rank(report, polarity):
    unknown = [turn("Habari", sentiment="anger", understood=False)]
    page = report([unknown, [turn("Fine")]], polarity)
    assert "1 of 2 dialogues could not be ranked" in page.texts(".warning")[0]
    assert page.texts(".row :is(.rank, .id, .chip)") == ["1", "1", "●ends neutral", "0", "not understood"]
    assert page.texts("[aria-label=Sentiments] .name") == ["●neutral"]
    page.click("a", "See them")
    assert page.texts(".turn .chip") == ["not understood"]
    page = report([unknown], polarity)
    assert "1 of 1 dialogue could not be ranked" in page.texts(".warning")[0]
    for name in ("Speakers", "Terms", "Dialogues"):
        page.click("nav a", name)
    assert page.texts(".turn .chip") == ["not understood"]


def test_a_dialogue_whose_customer_is_not_tagged_is_not_ranked(report, polarity):
    page = report(
        [[{"speaker": "Customer", "text": "No!", "tagged": False}, turn("Sorry", "Agent", "anger")]], polarity
    )
    assert page.texts(".warning") == ["1 dialogue not ranked: the customer's turns were not tagged."]
    assert not page.texts(".rank, .risk, [aria-label=Outcomes]")
    page.click(".row")
    assert page.texts(".turn .chip") == ["▼anger90%"]


def test_actions_lead_to_their_sentences(report, polarity):
    said = [
        (0, 0, "Ana", "open_question"),
        (1, 0, "Bo", "answer"),
        (1, 1, "Bo", "commitment"),
        (1, 2, "Bo", "question"),
    ]
    turns = [
        turn(f"<b>{act}", speaker, act=act, act_score=0.9, turn=number, sentence=sentence, time=f"9:0{number}")
        for number, sentence, speaker, act in said
    ]
    page = report([turns], polarity, at="actions", width=360)
    assert page.texts("tbody tr:first-child td") == [
        "9:00",
        "Ana",
        "question",
        "<b>open_question",
        "answeredBo <b>answer",
    ]
    assert page.run("document.documentElement.scrollWidth") <= 360
    page.set("Kind", "Unanswered questions (1)")
    assert page.texts("tbody td") == ["9:01", "Bo", "question", "<b>question", "no reply"]
    page.click("td a")
    assert page.texts(".turn[aria-current] .text") == ["<b>question"]


def test_taught_tasks_have_a_mix_and_a_filter(report):
    first = turn("One", topic="bill", topic_score=0.9, turns=["a", "b"], turns_score=[0.9, 0.5])
    second = turn("Two", topic="none", topic_score=0.9, turns=[], turns_score=[])
    page = report([[first], [second]])
    assert page.texts("[aria-label=Topics] .name, [aria-label=Turns] .mix b") == ["bill", "none", "50%", "50%"]
    page.click("[aria-label=Turns] .mix", "b")
    assert (page.texts(".results .id"), page.texts(".turn .taught")) == (
        ["0"],
        ["topic:bill90%", "turns:a90%", "turns:b50% ?"],
    )
    page.click("button", "Clear filters")
    page.set("Topic", "none")
    assert page.texts(".text") == ["Two"]


pieces = st.one_of(st.sampled_from([*MARKUP, "\\", "\udfff "]), st.text(max_size=5))


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(pieces, max_size=4).map("".join))
def test_any_text_survives_in_the_pages_content(text):
    page = render_report([{"speaker": text, "text": text, "act": text, "act_score": 0.5}], title=text)
    source = re.search('id="content">([^<]*)</script>\n<script type="module">', page.encode().decode())[1]
    content = json.loads(source)
    assert content["turns"]["text"] == content["tasks"][0]["labels"] == [content["speakers"][0]["name"]] == [text]


def test_a_long_id_keeps_its_end_in_view(report, polarity):
    page = report([{"id": "exports/" * 20 + "march.csv:42", "turns": [turn("No", sentiment="anger")]}], polarity)
    assert page.texts(".id")
    box, text = (page.run(f"document.querySelector('{at}').getBoundingClientRect().right") for at in (".id", ".id bdi"))
    assert text == pytest.approx(box, abs=1)
