"""Dialogues in and out: the schema, readers, writers and named corpora."""

from turntag.data.audit import label_counts, shared_dialogues
from turntag.data.corpora import CORPORA, Corpus, find_corpus
from turntag.data.loading import load_dialogues, read_dialogues, read_splits, turn_values
from turntag.data.schema import TASKS, Dialogue, Task, Turn, Turns, as_label, as_turn, as_turns, split_label
from turntag.data.writers.output import FORMATS, atomic_file, check_output, check_path
from turntag.data.writers.terminal import printable
from turntag.data.writing import write_rows, write_tagged

__all__ = [
    "CORPORA",
    "FORMATS",
    "TASKS",
    "Corpus",
    "Dialogue",
    "Task",
    "Turn",
    "Turns",
    "as_label",
    "as_turn",
    "as_turns",
    "atomic_file",
    "check_output",
    "check_path",
    "find_corpus",
    "label_counts",
    "load_dialogues",
    "printable",
    "read_dialogues",
    "read_splits",
    "shared_dialogues",
    "split_label",
    "turn_values",
    "write_rows",
    "write_tagged",
]
