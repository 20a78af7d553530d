"""The questions, requests and commitments of a dialogue, and which questions got no reply."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from turntag.data.writers.rows import Row
from turntag.reporting.tone import speaker_numbers

# The acts of `chat`, DailyDialog and MRDA.
KINDS = {
    **dict.fromkeys(("yes_no_question", "open_question", "question", "wh_question", "or_question"), "question"),
    **dict.fromkeys(("request", "directive"), "request"),
    **dict.fromkeys(("commitment", "commissive", "commit"), "commitment"),
}
ANSWERS = {"answer", "agreement", "disagreement", "inform", "accept", "reject"}
# As in "Not really. Send me a list." or "I'll do it." None is a turn that is not tagged.
MAY_ANSWER = {"request", "commitment", "commissive", "commit", "offer", "thanking", "farewell", None}
REACH = 8  # Turns, or sentences, in which an answer is looked for, from the first that someone else says.
REPLIES = 3  # Turns of others among them.


class Action(NamedTuple):
    """A turn's index and kind. A question also has a status, and the index of the turn that replies to it."""

    at: int
    kind: str
    status: str | None = None
    reply: int | None = None


def find_actions(turns: Sequence[Row]) -> Iterator[Action]:
    """A dialogue's questions, requests and commitments, in order."""
    numbers, change = speaker_numbers(turns), 0
    for at, turn in enumerate(turns):
        kind = KINDS.get(turn.get("act", ""))
        if kind == "question":
            while change < len(turns) and (change <= at or numbers[change] == numbers[at]):
                change += 1
            others = [
                later for later in range(change, min(len(turns), change + REACH)) if numbers[later] != numbers[at]
            ]
            yield Action(at, kind, *_reply(turns, others))
        elif kind:
            yield Action(at, kind)


def _reply(turns: Sequence[Row], others: Sequence[int]) -> tuple[str, int | None]:
    """A question's status and reply, given what the other speakers say after it."""
    if not others:
        return "no reply", None
    spoken: list[int] = []  # The numbers of the turns so far.
    for at in others:
        number = turns[at].get("turn", at)
        if number not in spoken:
            # What follows a new question answers that one.
            asked = any(KINDS.get(turns[earlier].get("act", "")) == "question" for earlier in range(others[0], at))
            if asked or len(spoken) == REPLIES:
                break
            spoken.append(number)
        if turns[at].get("act") in ANSWERS:
            return "answered", at
    return "replied" if turns[others[0]].get("act") in MAY_ANSWER else "no clear answer", others[0]
