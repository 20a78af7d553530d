"""Group and order rows by the ids of the rows that they reply to."""

import re
from collections import defaultdict
from typing import Any

from turntag.data.readers.columns import Fields
from turntag.data.readers.table import Table
from turntag.data.schema import as_name
from turntag.errors import InputError

Groups = dict[str | None, list[int]]

# Reddit puts a kind before a parent's id, and pandas makes floats of a column with gaps.
_AROUND_ID = re.compile(r"^t[13]_|\.0$|^(?:-1|None|null|NULL|nan|NA)$")


def threads(table: Table, fields: Fields, groups: Groups) -> Groups:
    """Let each reply follow the turn that it answers, a branch at a time. Without dialogue ids, a tree is a dialogue.

    A chat in which only some turns are marked as replies keeps its order.
    """
    ids, parents = (table.read(fields[field][0], _id) for field in ("id", "reply_to"))
    column = fields["reply_to"][0]
    forum = re.search("(?i)tweet|status", table.names[column]) or re.match("t[13]_", str(table.values[column][-1]))
    threaded: Groups = {}
    for key, rows in groups.items():
        known = {ids[row] for row in rows} - {None}
        roots, replies = defaultdict(list), defaultdict(list)
        for row in rows:
            if (parent := parents[row]) in known and parent != ids[row]:
                replies[parent].append(row)
            else:  # Replies to one post that is not in the file belong together.
                roots[parent if parent not in (None, "0") else ids[row] or f"row {row}"].append(row)
        trees = {}
        for root, first in roots.items():
            tree, stack = [], first[::-1]
            while stack:
                tree.append(stack.pop())
                stack.extend(reversed(replies.pop(ids[tree[-1]], [])))
            trees[root] = tree
        if replies:
            raise InputError("Some turns reply to each other in a circle. Correct the ids.")
        if key is None and (forum or 2 * len(trees) <= len(rows)):
            threaded.update(sorted(trees.items(), key=lambda tree: min(tree[1])))
        else:
            threaded[key] = tree if len(trees) == 1 else rows
    return threaded


def _id(cell: Any) -> str | None:
    return _AROUND_ID.sub("", as_name(cell) or "") or None
