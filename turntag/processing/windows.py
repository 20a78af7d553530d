"""DiaBERT's overlapping windows, for dialogues longer than the encoder can read at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import inf


def overlapping_windows(lengths: Sequence[int], limit: int) -> tuple[list[range], list[int]]:
    """Cover consecutive pieces, none longer than `limit`, with windows of whole pieces that overlap by about half.

    Returns:
        The windows, and for each piece the window in which it has most context on its poorer side.
    """
    edges = [0, *accumulate(lengths)]
    windows: list[range] = []
    best, contexts = [0] * len(lengths), [-inf] * len(lengths)
    start = end = 0
    while end < len(lengths):
        end = bisect_right(edges, edges[start] + limit) - 1
        for piece in range(start, end):
            before = edges[piece] - edges[start] if start > 0 else inf
            after = edges[end] - edges[piece + 1] if end < len(lengths) else inf
            if min(before, after) > contexts[piece]:
                best[piece], contexts[piece] = len(windows), min(before, after)
        windows.append(range(start, end))
        if end < len(lengths):  # Move on by half a window, or further if the next piece needs the room.
            start = min(end, bisect_left(edges, max(edges[start] + limit / 2, edges[end + 1] - limit)))
    return windows, best
