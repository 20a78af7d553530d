import io
import json
import logging
import zipfile
from pathlib import Path

import pytest

from turntag.data import load_dialogues, read_dialogues, turn_values
from turntag.data.readers import archives
from turntag.errors import InputError

SAMPLES = Path(__file__).with_name("exports")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return data.getvalue()


@pytest.mark.parametrize("name", EXPECTED)
def test_samples(name):
    read = [[[turn["speaker"], turn["text"]] for turn in own["turns"]] for own in read_dialogues(SAMPLES / name)]
    assert read == EXPECTED[name]


def slack(ts, text, user="U1", **fields):
    return {"type": "message", "ts": f"17104000{ts:02}.000100", "user": user, "text": text, **fields}


def meta(ms, name, **fields):
    return {"sender_name": name, "timestamp_ms": 1710400000000 + ms, **fields}


def chatgpt(*messages):
    mapping = {str(n): {"parent": str(n - 1), "message": message} for n, message in enumerate(messages)}
    return {"title": "t", "mapping": mapping, "current_node": str(len(messages) - 1)}


def node(role, *parts, **fields):
    return {"author": {"role": role}, "content": {"parts": list(parts)}, "recipient": "all", **fields}


def amazon(text, start=None, **fields):
    times = {"start_time": str(start), "end_time": str(start + 0.5)} if start is not None else {}
    return {"alternatives": [{"content": text}], **times, **fields}


def span(time, **attributes):
    pairs = [{"key": key.replace("_", "."), "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"traceId": "t", "spanId": str(time), "startTimeUnixNano": str(time), "attributes": pairs}


def otel(*messages):
    return json.dumps([{"role": m["role"], "parts": [{"type": "text", "content": m["content"]}]} for m in messages])


U, A, U2, A2 = ({"role": role, "content": text} for role, text in zip(["user", "assistant"] * 2, "abcd", strict=True))
PROMPT = {"role": "system", "content": "Be brief."}
AB, ABCD = [["user: a", "assistant: b"]], [["user: a", "assistant: b", "user: c", "assistant: d"]]
WORDS = [("Hi.", 0, 0), ("Ready?", 1, 0), ("Yes.", 2, 1)]
DOCUMENTS = {
    "slack": (
        [
            slack(0, "<@U1> has joined", subtype="channel_join"),
            slack(1, "<@U2> a &lt; b <https://x.org|here> <!channel>", user_profile={"real_name": "Ana"}),
            slack(2, "", "U2", files=[{"id": "F1"}], user_profile={"real_name": "Ben"}),
            slack(3, "Built", None, subtype="bot_message", username="CI", bot_id="B1"),
            slack(4, "Reply", thread_ts="1710400001.000100"),
        ],
        [["Ana: @Ben a < b here @channel", "Ana: Reply", "Ben: ", "CI: Built"]],
    ),
    "slack's api": ({"ok": True, "messages": [slack(2, "b"), slack(1, "a")]}, [["U1: a", "U1: b"]]),
    "telegram": (
        {
            "about": "x",
            "contacts": {"list": [{"first_name": "A"}]},
            "chats": {
                "list": [
                    {"type": "saved_messages", "id": 1, "messages": []},
                    {
                        "type": "private_group",
                        "id": 2,
                        "messages": [
                            {"id": 1, "type": "service", "date": "2024-01-01T09:00:00", "actor": "A", "text": ""},
                            {"id": 2, "type": "message", "from": "A", "photo": "p.jpg", "text": ""},
                            {"id": 3, "type": "message", "from": None, "from_id": "user7", "text": "b"},
                            {"id": 4, "type": "message", "from": "A", "reply_to_message_id": 2, "text": ["c ", "d"]},
                        ],
                    },
                ]
            },
        },
        [["A: ", "user7: b", "A: c d"]],
    ),
    "instagram": (
        {
            "participants": [{"name": "A"}],
            "messages": [
                meta(2, "B", content="Liked a message"),
                meta(1, "B", content="café"),
                meta(1, "A", photos=[{"uri": "p.jpg"}]),
            ],
        },
        [["A: ", "B: café"]],
    ),
    "chatgpt": (
        [
            chatgpt(
                None,
                node("user", content={"content_type": "user_editable_context", "user_profile": "x"}),
                node("user", {"content_type": "image_asset_pointer"}),
                node("assistant", "search(x)", recipient="web"),
                node("tool", "result"),
                node("assistant", content={"content_type": "thoughts", "thoughts": []}),
                node("assistant", ""),
                node("assistant", {"content_type": "audio_transcription", "text": "b"}),
            ),
            chatgpt(None),
        ],
        [["user: ", "assistant: b"]],
    ),
    "claude": (
        [
            {"uuid": "0", "chat_messages": []},
            {
                "uuid": "1",
                "chat_messages": [
                    {"sender": "human", "text": "a", "content": []},
                    {"sender": "assistant", "text": "hm b", "content": [{"thinking": "hm"}, {"text": "b"}]},
                ],
            },
        ],
        [["human: a", "assistant: b"]],
    ),
    "claude's branches": (
        {"chat_messages": [
            {"uuid": text, "parent_message_uuid": parent, "sender": sender, "text": text}
            for text, parent, sender in [("a", "0", "human"), ("discarded", "a", "assistant"), ("b", "a", "assistant")]
        ]},
        [["human: a", "assistant: b"]],
    ),
    "zendesk's offline message": (
        {"chats": [
            {"history": [{"type": "chat.msg", "name": "A", "msg": "a"}]},
            {"type": "offline_msg", "visitor": {"name": "B"}, "message": "b"},
        ]},
        [["A: a"], ["B: b"]],
    ),
    "contact lens in real time": (
        {"Segments": [{"Transcript": {"ParticipantRole": "AGENT", "Content": "a"}}, {"Categories": {}}]},
        [["AGENT: a"]],
    ),
    "deepgram's paragraphs": (
        {"results": {"channels": [{"alternatives": [{"transcript": "x", "paragraphs": {"paragraphs": [
            {"speaker": 0, "sentences": [{"text": "Hi."}, {"text": "Ready?"}]}
        ]}}]}]}},
        [["0: Hi. Ready?"]],
    ),
    "whisper.cpp's changes of speaker": (
        {"transcription": [{"offsets": {"from": 0}, "text": text, "speaker_turn_next": text == "b"} for text in "abc"]},
        [["a b", "c"]],
    ),
    "intercom": (
        {
            "type": "conversation.list",
            "conversations": [
                {
                    "type": "conversation",
                    "source": {"body": "<p>a &amp; b</p><p>c<br>d</p>", "author": {"id": "1", "name": "Ana"}},
                    "conversation_parts": {
                        "conversation_parts": [
                            {"part_type": "assignment", "body": None, "author": {"id": "2"}, "attachments": []},
                            {"part_type": "comment", "body": '<div><img src="p"></div>', "author": {"id": "2"}},
                        ]
                    },
                }
            ],
        },
        [["Ana: a & b\nc\nd", "2: "]],
    ),
    "zendesk": (
        {
            "comments": [{"author_id": n, "body": text, "public": True} for n, text in enumerate("ab")],
            "users": [{"id": 1, "name": "Ben"}],
        },
        [["0: a", "Ben: b"]],
    ),
    "zendesk's newest first": (
        {"comments": [{"author_id": 1, "body": t, "public": True, "created_at": f"2024-01-0{t}T09:00Z"} for t in "21"]},
        [["1: 1", "1: 2"]],
    ),
    "zendesk chat": (
        {"chats": [{"history": [{"type": "chat.memberjoin"}, {"type": "chat.msg", "name": "A", "msg": "a"}]}]},
        [["A: a"]],
    ),
    "contact lens": (
        {
            "Participants": [{"ParticipantId": "p", "ParticipantRole": "AGENT"}],
            "Transcript": [{"ParticipantId": "p", "Type": "EVENT"}, {"ParticipantId": "p", "Content": "a"}],
        },
        [["AGENT: a"]],
    ),
    "amazon's channels": (
        {
            "results": {
                "transcripts": [{"transcript": "x"}],
                "channel_labels": {
                    "channels": [
                        {"channel_label": "ch_0", "items": [amazon("Hi", 0), amazon("."), amazon("Good", 2)]},
                        {"channel_label": "ch_1", "items": [amazon("Yes", 1), amazon(".")]},
                    ]
                },
            }
        },
        [["ch_0: Hi.", "ch_1: Yes.", "ch_0: Good"]],
    ),
    "amazon's segments": (
        {"results": {"audio_segments": [{"transcript": "Hi.", "start_time": "0.1", "speaker_label": "spk_0"}]}},
        [["spk_0: Hi."]],
    ),
    "amazon without speakers": (
        {"results": {"transcripts": [{}], "items": [amazon("Hi", 0), amazon("."), amazon("Go", 1), amazon("on", 2)]}},
        [["Hi.", "Go on"]],
    ),
    "deepgram's words": (
        {"results": {"channels": [{"alternatives": [{"words": [
            {"word": "x", "punctuated_word": text, "start": start, "speaker": who} for text, start, who in WORDS
        ]}]}]}},
        [["0: Hi. Ready?", "1: Yes."]],
    ),
    "deepgram's channels": (
        {"results": {"utterances": [{"transcript": t, "start": s, "channel": c, "speaker": 0} for t, s, c in WORDS]}},
        [["0: Hi.", "0: Ready?", "1: Yes."]],
    ),
    "assemblyai": (
        {"text": "x", "audio_url": "u", "words": [], "utterances": [{"speaker": "A", "text": "Hi.", "start": 0}]},
        [["A: Hi."]],
    ),
    "whisper's pipeline": (
        {"chunks": [{"timestamp": [0.0, 1.0], "text": " It is"}, {"timestamp": [1.0, None], "text": " hot."}]},
        [["It is hot."]],
    ),
    "whisper's chunks alone": (
        [{"timestamp": [0.0, 1.0], "text": " It is"}, {"timestamp": [1.0, 2.0], "text": " hot."}],
        [["It is hot."]],
    ),
    "whisper.cpp": (
        {"transcription": [{"offsets": {"from": n, "to": n + 900}, "text": " so"} for n in (0, 1000, 9000)]},
        [["so so", "so"]],
    ),
    "responses": (
        {
            "instructions": "Be brief.",
            "input": "a",
            "output": [
                {"type": "reasoning", "summary": [], "content": [{"type": "reasoning_text", "text": "hm"}]},
                {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "b"}]},
            ],
            "text": {"format": {"type": "text"}},
        },
        AB,
    ),
    "a response alone": ({"id": "r", "output": [A], "tools": [{"type": "x"}]}, [["assistant: b"]]),
    "langfuse's download": ({"trace": {"input": '"a"', "output": '"b"'}, "observations": [{"type": "SPAN"}]}, AB),
    "a list of items": ({"object": "list", "data": [U, {"type": "web_search_call", "id": "w"}, A]}, AB),
    "a logged call": ({"request": {"messages": [PROMPT, U]}, "response": {"choices": [{"message": A}]}}, AB),
    "messages and a response": ({"messages": [U], "response": "b"}, AB),
    "audio": (
        [
            {"role": "user", "content": [{"type": "input_audio", "transcript": "a"}]},
            {"role": "assistant", "content": None, "audio": {"id": "1", "transcript": "b"}},
        ],
        AB,
    ),
    "langfuse's session": (
        {
            "data": [
                {"id": "2", "sessionId": "s", "timestamp": "2024-01-02", "input": [PROMPT, U, A, U2], "output": "d"},
                {"id": "1", "sessionId": "s", "timestamp": "2024-01-01", "input": {"messages": [U]}, "output": A},
            ]
        },
        ABCD,
    ),
    "langfuse without history": (
        [
            {"id": "1", "sessionId": "s", "input": "a", "output": {"answer": "b"}},
            {"id": "2", "sessionId": "s", "input": json.dumps([U2]), "output": json.dumps(A2)},
        ],
        ABCD,
    ),
    "langfuse's observations": (
        {"id": "1", "input": None, "observations": [{"id": "o", "type": "GENERATION", "input": [U], "output": A}]},
        AB,
    ),
    "langchain": (
        {"input": {"messages": [U]}, "output": {"messages": [U, {"type": "ai", "content": "b"}]}},
        AB,
    ),
    "otlp": (
        {"resourceSpans": [{"scopeSpans": [{"spans": [
            span(1, http_method="GET"),
            span(3, gen_ai_input_messages=otel(U, A, U2), gen_ai_output_messages=otel(A2)),
            span(2, gen_ai_input_messages=otel(PROMPT, U), gen_ai_output_messages=otel(A)),
        ]}]}]},
        ABCD,
    ),
    "numbered attributes": (
        span(1, gen_ai_prompt_0_role="user", gen_ai_prompt_0_content="a", gen_ai_completion_0_content="b"),
        AB,
    ),
    "attributes alone": ({"attributes": {"gen_ai.input.messages": otel(U), "gen_ai.output.messages": otel(A)}}, AB),
    "a developer's prompt": ([{"role": "developer", "content": "Be brief."}, U, A], AB),
    "a picture": ([{"from": "A", "text": "a"}, {"from": "B", "photo": "p.jpg"}], [["A: a", "B: "]]),
}  # fmt: skip


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_documents(kind, save, said):
    document, expected = DOCUMENTS[kind]
    assert said(save("export.json", document)) == said(document) == expected


def test_another_programs_sentiment_is_not_gold(save, said):
    for path in (
        SAMPLES / "aws_call_analytics.json",
        save("a.csv", "Content,Sentiment,BeginOffsetMillis\na,NEUTRAL,0"),
    ):
        assert set(said(path, "sentiment")[0]) == {None}
        assert set(said(path, "sentiment", columns={"sentiment": "Sentiment"})[0]) == {"neutral"}


def test_labels_that_a_user_adds_to_an_export_are_gold(said):
    assert said([slack(1, "a", sentiment="Positive")], "sentiment") == [["positive"]]
    utterances = [{"transcript": "so", "start": start, "speaker": 0, "act": act} for start, act in enumerate("xy")]
    assert said({"results": {"utterances": utterances}}, "act") == [["x", "y"]]


def test_times_and_other_fields_come_through():
    times = {
        "telegram_rich_text.json": "2024-03-14T19:11:00",
        "assemblyai_words.json": 1.5,
        "order_date_once.csv": "17:05",
        "case_number.csv": "2024-03-14 09:02",
        "typed_numbered.txt": None,
    }
    assert {name: turn_values(next(read_dialogues(SAMPLES / name)), "time")[1] for name in times} == times
    (dialogue,) = read_dialogues([slack(1, "a", Topic="x"), slack(2, "b")])
    assert (turn_values(dialogue, "topic"), turn_values(dialogue, "mood")) == (["x", None], [None, None])


TREES = {
    "slack": (
        {
            "x/users.json": [{"id": "U1", "name": "ana", "profile": {"real_name": "Ana"}}],
            "x/integration_logs.json": [],
            "x/dev/2024-03-14.json": [slack(1, "a"), slack(2, "c")],
            "x/dev/2024-03-15.json": [slack(3, "b", thread_ts="1710400001.000100")],
            "x/test/2024-03-14.json": [slack(1, "joined", subtype="channel_join")],
            "x/train/2024-03-14.json": [slack(1, "d")],
        },
        [["Ana: a", "Ana: b", "Ana: c"], ["Ana: d"]],
    ),
    "messenger": (
        {
            "your_facebook_activity/messages/inbox/a_1/message_1.json": {"messages": [meta(2, "A", content="b")]},
            "your_facebook_activity/messages/inbox/a_1/message_2.json": {"messages": [meta(1, "A", content="a")]},
            "ads/interests.json": {"topics": ["x"]},
        },
        [["A: a", "A: b"]],
    ),
    "chatgpt": ({"conversations.json": [chatgpt(node("user", "a"))], "user.json": {}, "chat.html": ""}, [["user: a"]]),
    "whatsapp": ({"_chat.txt": "[1/2/24, 9:00:00] A: a", "list.csv": "x", "1.jpg": b"\0"}, [["A: a"]]),
    "others": ({"a.txt": "A: a", "users.csv": "text\nb", "2024-03-14.json": [["c"]]}, [["c"], ["A: a"], ["b"]]),
}


@pytest.mark.parametrize("kind", TREES)
def test_an_export_reads_the_same_zipped_or_not(kind, save, said, tmp_path):
    files, expected = TREES[kind]
    for name, content in files.items():
        save(f"export/{name}", content)
    assert said(tmp_path / "export", split="test") == said(save("export.zip", zipped(files))) == expected


def test_archives_are_checked_before_unpacking(save, monkeypatch):
    inner = zipped({"a.txt": "A: a"})
    faults = {
        "within an archive": {"a.txt": inner},
        "named for splits": {"train.txt": "a", "test.txt": "b"},
        "no dialogue files": {"a.jpg": "a"},
        "limit": {"a.txt": "a" * 600, "b.txt": "b" * 600},
        "damaged": {"word/document.xml": "<w"},
    }
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    for message, files in faults.items():
        with pytest.raises(InputError, match=message):
            load_dialogues(save("a.zip", zipped(files)))
    assert (
        len(load_dialogues(save("a.zip", zipped({"WhatsApp Chat.txt": "A: a", "a.txt": "", "a.mp4": "a" * 2000})))) == 1
    )


def test_word_documents(save, said):
    def document(body):
        return save("a.docx", zipped({"word/document.xml": f'<document xmlns="w"><body>{body}</body></document>'}))

    run = "<r><br/><t>{}</t></r><r><tab/><t>0:0{}</t></r><r><br/><t>Hi</t></r>".format
    assert said(document(f"<p><pPr><tab/></pPr>{run('Ana', 1)}</p><p>{run('Ben', 2)}</p>")) == [["Ana: Hi", "Ben: Hi"]]
    row = "<tr><tc><p><t>{}</t></p></tc><tc><p><t>{}</t></p></tc></tr>".format
    assert said(document(f"<tbl>{row('Speaker', 'Text')}{row('Ana', 'Hi')}</tbl>")) == [["Ana: Hi"]]


def test_one_line_says_how_the_input_was_read(save, said, caplog, tmp_path):
    caplog.set_level(logging.INFO, "turntag")
    said([SAMPLES / "case_number.csv", SAMPLES / "whatsapp_system_lines.txt"])
    for number in range(5):
        save(f"{number}.csv", "text\nHi")
    said(tmp_path)
    assert [message.removeprefix(str(SAMPLES))[1:] for message in caplog.messages] == [
        "case_number.csv: CSV (text=Body, speaker=Author, dialogue_id=Case Number, order=Created At); "
        "2 dialogues, 4 turns, 4 speakers.",
        "whatsapp_system_lines.txt: time-stamped transcript; 1 dialogue, 3 turns, 2 speakers. Passed over 2 notices.",
        " files: CSV (text); 5 dialogues, 5 turns, 0 speakers.",
    ]
