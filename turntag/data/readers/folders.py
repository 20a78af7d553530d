"""Choose the files to read, by their names within a folder or an archive."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from turntag.data.readers.published import DAILYDIALOG_LABELS
from turntag.data.schema import SPLITS

JSON = (".jsonl", ".ndjson", ".json")
_TEXTS = (".txt", ".log", ".docx", ".vtt", ".srt", ".sbv")
SUFFIXES = (*JSON, ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", *_TEXTS, ".zip")

# Hidden files, Office locks, notes, and the label files that DailyDialog's reader opens by itself.
NO_DIALOGUES = re.compile(rf"\.|~\$|__MACOSX|(readme|licen[cs]e)(\.\w+)?$|{DAILYDIALOG_LABELS}", re.IGNORECASE)
# The pieces of one Slack channel or Messenger chat.
PIECE = r"\d{4}-\d\d-\d\d\.json|message_\d+\.json"
# A name that shows its folder to be an export, and the names of that export's dialogues. Its other files hold none.
_EXPORTS = {
    r"utterances\.jsonl": r"utterances\.jsonl",
    r"(?:org_)?users?\.json|channels\.json|chat\.html": rf"conversations(-\d+)?\.json|{PIECE}",
    r"(?:your_\w+/)?messages/inbox/.*|message_1\.json": PIECE,
    r"_chat\.txt": r"_chat\.txt",
}


def export_files(names: Sequence[str]) -> set[str]:
    """The files that belong to an export, such as its list of users or its attachments, and hold no dialogues."""
    others: set[str] = set()
    for mark, own in _EXPORTS.items():
        roots = {PurePosixPath(match[1]) for name in names if (match := re.fullmatch(rf"(|.*?/)(?:{mark})", name))}
        inside = [path for path in map(PurePosixPath, names if roots else ()) if not roots.isdisjoint(path.parents)]
        dialogues = {path for path in inside if re.fullmatch(own, path.name)}
        exports = roots & {parent for path in dialogues for parent in path.parents}
        others |= {str(path) for path in inside if path not in dialogues and not exports.isdisjoint(path.parents)}
    return others


def name_splits(names: Sequence[str]) -> list[str | None]:
    """Each file's split. Words such as `dev` or `training` within names count only if the names show a plan.

    They do beside the word `train`, and where they are all that differs.
    """
    splits, rests, bare = [], set(), False
    for name in names:
        words = [word.lower().removeprefix("data") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
        word = next((word for word in words if word in SPLITS), "")
        splits.append(SPLITS.get(word))
        bare |= word == "train" or word in re.split(r"[/.]", name.lower())[: -1 if word else 0]
        rests.add(tuple(other for other in words if other != word))
    planned = bare or (len(rests) == 1 and len(set(splits)) > 1)
    complete = None not in splits or ("train" in splits and len(set(splits)) > 2)
    return splits if planned and complete else [None] * len(names)
