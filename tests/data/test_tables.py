from datetime import datetime

import pandas as pd
import pytest
from datasets import ClassLabel, Dataset, Features, List, Value
from xlsxwriter import Workbook

from turntag.data import read_dialogues
from turntag.errors import InputError

TEXTS = ["NA", "null", "007", 'Say "hi", then;\nleave', "=1+1", "Café’s €5"]


@pytest.mark.parametrize("form", ["csv", "semicolons", "tsv", "xlsx", "parquet", "jsonl", "frame", "dataset"])
def test_every_table_gives_the_same_turns(form, tmp_path, said):
    frame = pd.DataFrame({"Conversation ID": 7, " AUTHOR": ["A", "B"] * 3, "Utterance": TEXTS, "Act": "Inform"})
    source = tmp_path / f"chat.{form.replace('semicolons', 'csv')}"
    if form in ("frame", "dataset"):
        source = frame if form == "frame" else Dataset.from_pandas(frame)
    elif form == "xlsx":
        frame.to_excel(source, startrow=2, startcol=1, engine_kwargs={"options": {"strings_to_formulas": False}})
    elif form == "parquet":
        frame.to_parquet(source)
    elif form == "jsonl":
        frame.to_json(source, orient="records", lines=True)
    else:
        frame.to_csv(source, sep={"csv": ",", "semicolons": ";", "tsv": "\t"}[form], encoding="cp1252", index=False)
    (dialogue,) = read_dialogues(source)
    assert dialogue["id"] == "7"
    assert dialogue["turns"] == [
        {"speaker": speaker, "text": text, "act": "inform", "sentiment": None}
        for speaker, text in zip("ABABAB", TEXTS, strict=True)
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("chat_id,text\n1,a\n2,b\n1,c\n", [["a", "c"], ["b"]]),
        ("chat_id,text\n1,a\n,b\n2,c\n", [["a", "b"], ["c"]]),
        ("id,text\n1,a\n1,b\n2,c\n", [["a", "b"], ["c"]]),
        ("id,text\n1,a\n2,b\n", [["a", "b"]]),
        ("id,comment_id,text\n1,7,a\n1,8,b\n2,9,c\n", [["a", "b"], ["c"]]),
        ("id,text\n1,a\n2,b\n2,b\n", [["a", "b", "b"]]),
        ("text\na\ntext\nb\n", [["a", "text", "b"]]),
        ("who,text,n\nuser,message,chat\nbot,b,1\n", [["user: message", "bot: b"]]),
        ("user_id,role,text\n7,user,a\n7,bot,b\n", [["user: a", "bot: b"]]),
        ("created_at,sent_at,text\n1,2024-01-03,b\n1,2024-01-02,a\n", [["a", "b"]]),
        ("name,role,text\nAna,customer,a\nAna,agent,b\n", [["customer: a", "agent: b"]]),
        ("role,content\nmanager,a\ndeveloper,b\n", [["manager: a", "developer: b"]]),
        ("Ticket #,text\n1,a\n2,b\nGrand Total,2\n", [["a"], ["b"]]),
        ("id,who,text\n1,A,a\n,Total,2\nTotal: 1 row,,\n", [["A: a"]]),
        ("role,content\nTool,a\nsystem,b\nAgent,c\n", [["Tool: a", "Agent: c"]]),
        ("Issue Key,text\n1,a\n2,b\nTotal:,2 messages\n", [["a"], ["b"]]),
        ("Full Name,role,text\nAna,member,a\n", [["Ana: a"]]),
        ("text,n\nTotal,2\n", [["Total"]]),
        (
            "chat_id,prompt,response\n1,a,b\n2,c,\n1,d,e\n",
            [["user: a", "assistant: b", "user: d", "assistant: e"], ["user: c"]],
        ),
        ("text,reply\na,TRUE\nb,0\n", [["a", "b"]]),
        ('speaker,text\nA,"No\nB,why\nA,it is 27"\nB,ok\n', [['A: "No', "B: why", 'A: it is 27"', "B: ok"]]),
        ('n,text,who\n1,"No,A\n2,27",B\n3,ok,A\n', [['A: "No', 'B: 27"', "A: ok"]]),
        (
            'speaker,text\nA,"Hi, Ben\nThanks, Ana\nThanks, all"\nB,ok\n',
            [["A: Hi, Ben\nThanks, Ana\nThanks, all", "B: ok"]],
        ),
        ('n,text\n1,"Prices, then\n2, or 3"\n2,ok\n', [["Prices, then\n2, or 3", "ok"]]),
        ('text,speaker\n"Hi, Ben\nBye",A\nok,B\n', [["A: Hi, Ben\nBye", "B: ok"]]),
        ("id,parent_id,body\nc,t1_a,c\na,t3_x,a\nb,t3_x,b\nd,t3_y,d\n", [["a", "c", "b"], ["d"]]),
        ("tweet_id,in_reply_to_status_id,text\n2,1.0,b\n1,,a\n3,,c\n4,,d\n", [["a", "b"], ["c"], ["d"]]),
        ("id,reply_to,text\n1,,a\n2,,b\n3,1,c\n4,,d\n", [["a", "b", "c", "d"]]),
        ("chat_id,turn,time,text\n7,1,9:00,a\n7,2,9:01,b\n7,1,9:05,c\n", [["a", "b", "c"]]),
        ("Transcript\n\nspeaker,text,\n,,\nA,\nspeaker,text,\nB,b,,\n", [["A: ", "B: b"]]),
        ("text\nHi, there\nBye\n", [["Hi, there", "Bye"]]),
        ('speaker, text\nA, "Hi, there"\n', [["A: Hi, there"]]),
        ('speaker\ttext\nA\t"Hi" she said\nB\t"Bye\n', [['A: "Hi" she said', 'B: "Bye']]),
        ("role,content\nsystem,Be brief\nuser,Hi\n", [["user: Hi"]]),
        ("speaker,text\nSYSTEM,Hello\n", [["SYSTEM: Hello"]]),
    ],
)
def test_grouping_and_untidy_files(content, expected, save, said):
    assert said(save("chat.csv", content)) == expected


@pytest.mark.parametrize(
    ("column", "keys"),
    [
        ("turn", ["2", "9", "10"]),
        ("timestamp", ["1700000000", "1700000000.5", "1700000001"]),
        ("Created At", ["2024-01-01T12:00+05:00", "2024-01-01T08:00Z", "2024-01-01T04:00-05:00"]),
        ("timestamp", ["31/01/2024 23:00", "01/02/2024 08:00", "01/02/2024 10:00"]),
        ("timestamp", ["1/31/24 9:00 PM", "2/1/24 9:00 AM", "2/1/24 1:00 PM"]),
        ("timestamp", ["14.03.2024 09.55", "14.03.2024 10.05", "15.03.2024 08.00"]),
        ("date", ["12/30/99", "12/31/99", "1/13/00"]),
        ("utterance_id", ["7", "8", "10"]),
        (
            "created_at",
            ["Fri Mar 31 10:05:00 +0000 2017", "Sat Apr 01 09:05:00 +0000 2017", "Sun Apr 02 09:05:00 +0000 2017"],
        ),
        ("date", ["30 Mar 2024 09:00", "1 Apr 2024 09:00", "2 Apr 2024 08:00"]),
        ("date", ["Mar 9 2024 at 11:00 AM", "9 March 2024 12:30:00.5", "Mar 9 2024 1:00 PM"]),
    ],
)
def test_a_column_sets_the_order(column, keys, save, said):
    rows = [f"{key},{text}" for key, text in zip(keys, "abc", strict=True)]
    for lines in (rows, rows[::-1]):
        assert said(save("chat.csv", "\n".join([f"{column},text", *lines]))) == [["a", "b", "c"]]


@pytest.mark.parametrize(
    ("column", "keys"),
    [
        ("time", ["23:58", "00:01", "soon"]),
        ("time", ["1745", "830", "900"]),
        ("time", ["Fri 17:00", "Mon 09:00", "Tue 08:00"]),
        ("date", ["30 Dec", "31 Dec", "1 Jan"]),
        ("date", ["01/02/2024", "02/01/2024", "03/01/2024"]),
        ("start", ["12.5", "0.0", "3.1"]),
        ("timestamp", ["2024-03-14 11:45", "2024-03-14 12:30", "2024-03-14 2:15"]),
        ("timestamp", ["2024-03-14 11:45 CET", "2024-03-14 06:00 EST", "2024-03-14 12:15 CET"]),
        ("chat_id,turn", ["1,1", "1,2", "1,1"]),
        ("time", ["1899-12-30 23:50", "1899-12-30 00:10", "1899-12-30 00:20"]),
        ("timestamp", ["2024/3/14 上午11:00", "2024/3/14 下午01:00", "2024/3/14 下午08:00"]),
        ("turn_id", ["700", "31", "5"]),
        ("turn", ["1.9", "1.10", "2.1"]),
    ],
)
def test_other_columns_prove_no_order(column, keys, save, said):
    rows = [f"{key},{text}" for key, text in zip(keys, "abc", strict=True)]
    assert said(save("chat.csv", "\n".join([f"{column},text", *rows]))) == [["a", "b", "c"]]


@pytest.mark.parametrize("keys", [["1.5", "10"], ["59:30", "1:00:05"], ["11:59 AM", "1:00 PM"], ["9/1/24", "10/1/24"]])
def test_any_column_that_the_user_names_sets_the_order(keys, save, said):
    assert said(save("a.csv", f"at,text\n{keys[1]},b\n{keys[0]},a\n"), columns={"order": "at"}) == [["a", "b"]]
    with pytest.raises(InputError, match="Cannot order the turns by 'at'"):
        said(save("a.csv", f"at,text\n{keys[1]},b\nsoon,a\n"), columns={"order": "at"})


@pytest.mark.parametrize(
    ("title", "warned"), [("Export\n", False), ("Export, May\n", True), ("By,Ana\nOn,Monday\n\n", True)]
)
def test_only_a_plain_title_is_passed_over_in_silence(title, warned, save, said, caplog):
    assert said(save("chat.csv", f"{title}user,message\nA,Hi\n")) == [["A: Hi"]]
    assert ("Taking ['user', 'message'] as the header" in caplog.text) == warned


def test_date_and_time_columns_go_together(save, said):
    assert said(save("a.csv", "date,time,text\n2024-01-02,08:00,b\n2024-01-01,17:00,a\n")) == [["a", "b"]]


def test_a_row_without_a_time_keeps_its_place(save, said):
    assert said(save("a.csv", "time,text\n9:00,a\n,b\n9:05,c\n")) == [["a", "b", "c"]]


def test_columns_can_be_named_joined_and_turned_off(save, said):
    path = save("chat.csv", "Day,Room,Note,time,Sentiment,Emotion\n1,x,a,3,Bad,Fear\n1,y,b,2,Ok,Joy\n1,x,c,1,Ok,Joy\n")
    columns = {"text": "note", "dialogue_id": ["Day", "Room"], "order": "time"}
    assert said(path, columns=columns) == [["c", "a"], ["b"]]
    assert said(path, columns=columns | {"dialogue_id": "Day,Room", "order": ""}) == [["a", "c"], ["b"]]
    assert said(path, "sentiment", columns=columns) == [["ok", "bad"], ["ok"]]
    assert said(path, "sentiment", columns=columns | {"sentiment": "Emotion"}) == [["joy", "fear"], ["joy"]]
    with pytest.raises(InputError, match="no column 'Body' for the text"):
        said(path, columns={"text": "Body"})
    with pytest.raises(InputError, match="no field 'txet'"):
        said(path, columns={"txet": "Note"})


def test_predictions_are_gold_only_when_named(save, said, caplog):
    path = save("tagged.csv", "text,act,act_score\nHi,inform,0.9\n")
    assert said(path, "act") == [[None]]
    assert "--column act=act" in caplog.text
    assert said(path, "act", columns={"act": "act"}) == [["inform"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("speaker,note\nA,Hi\n", r"no text column among \['speaker', 'note'\].*--column text="),
        ("n,note\n1,a\n2,text\n3,b\n", r"no text column among \['n', 'note'\]"),
        ("a,b\nbot,Hi\nuser,message\nbot,Bye\n", r"no text column among \['a', 'b'\]"),
        ("text,message\na,b\n", r"any of \['text', 'message'\]"),
        ("speaker,text\nA,\n", "'text' is empty"),
        ("speaker,text\n", "no turns"),
        ('speaker,text\nA,"two\nlines"\nB,Hi, there\n', "line 4: The row has 3 cells"),
        ('speaker,text\nA,Hi\nB,"Cut o', "line 3: A quoted cell"),
        ("speaker,text,act\nA,Hi,inform\nB,Cut o", "line 3: The row has 2 cells"),
        ("chat_id,text\n1,a\n1,b\n,c\n", "line 4: 'chat_id' is empty"),
        ("turn,text\n1,a\n2,b\n1,c\n", "'turn' starts again"),
        ("date,text\n01/02/2024,a\n01/01/2024,b\n02/01/2024,c\n", "line .: .* the day or the month first"),
    ],
)
def test_faults_name_the_file_the_place_and_the_cause(content, message, save, said):
    with pytest.raises(InputError, match=rf"chat\.csv.*{message}"):
        said(save("chat.csv", content))


def test_each_sheet_with_texts_is_read(tmp_path, caplog):
    with Workbook(path := tmp_path / "book.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Exported on Monday"])
        for name in ("May", "June"):
            sheet = book.add_worksheet(name)
            sheet.write_column(0, 0, ["text", 42, "How many?"])
            sheet.write_column(0, 1, ["date", datetime(2024, 5, 2), datetime(2024, 5, 1, 9)])
    read = {dialogue["id"]: [turn["text"] for turn in dialogue["turns"]] for dialogue in read_dialogues(path)}
    assert read == {"May:0": ["How many?", "42"], "June:0": ["How many?", "42"]}
    assert "Passing over the sheet 'Notes'" in caplog.text


@pytest.mark.parametrize("far", [(9, 9), (1_000_000, 16_000)])
def test_merged_cells_hold_for_their_rows_and_a_far_cell_costs_nothing(far, tmp_path, said):
    with Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["speaker", "text"])
        sheet.merge_range(3, 1, 4, 1, "Ana")
        sheet.write_column(3, 2, ["a", "see A1:B2", "c"])
        sheet.write(*far, "stray")
    assert said(path) == [["Ana: a", "Ana: see A1:B2", "c"]]


def test_a_sheet_of_scattered_cells_is_refused(tmp_path, said):
    with Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for index in range(3300):
            sheet.write(index, index, 1)
    with pytest.raises(InputError, match="empty cells"):
        said(path)


def test_class_labels_become_words(tmp_path, said):
    emotions = ["no emotion", "anger", "disgust", "fear", "happiness", "sadness", "surprise"]
    labels = {"act": List(ClassLabel(names=["Ask", "Tell"])), "emotion": List(ClassLabel(names=emotions))}
    rows = {"dialog": [["a", "b"]], "act": [[1, -1]], "emotion": [[0, 4]]}
    dataset = Dataset.from_dict(rows, Features({"dialog": List(Value("string")), **labels}))
    dataset.to_parquet(tmp_path / "copy.parquet")
    for source in (dataset, dataset.with_format("numpy"), dataset.to_iterable_dataset(), tmp_path / "copy.parquet"):
        assert said(source, "act") == [["tell", None]]
        assert said(source, "sentiment") == [["neutral", "happiness"]]


def test_frames_with_arrays_gaps_and_a_named_index(said):
    frame = Dataset.from_dict({"dialog": [["a", "b"]], "act": [[2, 1]], "emotion": [[0, 4]]}).to_pandas()
    assert said(frame, "act") == [["question", "inform"]]
    frame = pd.DataFrame({"chat_id": [1, 2, 1], "speaker": [1, None, 2], "text": ["a", "b", None]})
    assert said(frame.set_index("chat_id")) == [["1: a", "2: "], ["b"]]


def test_stray_quotation_marks_do_not_join_the_rows_of_an_unquoted_tsv(tmp_path):
    texts = ['"Wait', "what size?", 'about 12"', "ok"]
    (tmp_path / "chat.tsv").write_text("speaker\ttext\n" + "".join(f"A\t{text}\n" for text in texts))
    (dialogue,) = read_dialogues(tmp_path / "chat.tsv")
    assert [turn["text"] for turn in dialogue["turns"]] == texts
