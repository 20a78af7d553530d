"""A tagger behind HTTP. This file and `listening` import no web framework, so that a refusal comes at once."""

from typing import NamedTuple


class Limits(NamedTuple):
    """The most that a server takes: bytes and turns in a request, and requests waiting or under way."""

    body: int = 1_000_000
    turns: int = 20_000
    queue: int = 256
