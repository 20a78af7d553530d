"""Whose side a dialogue is judged by."""

from collections import defaultdict
from collections.abc import Sequence, Set
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import regex

from turntag.data.speakers import folded
from turntag.data.tagged import tasks_of
from turntag.data.writers.rows import Row
from turntag.reporting.tone import speaker_name, speaker_numbers

EVERYONE = "everyone"

_CUSTOMER = regex.compile(
    r"\b(?:customer|cust|client[ea]?|caller|user|enduser|usr|visitor|consumer|human|patient|buyer|requester|kunde|kundin"
    r"|klant|kund|klient|usu[aá]ri[oa]|utilisateur|nutzer|utente|müşteri|клиент|пользователь|العميل)\b"
    r"|客户|客戶|顾客|用户|お客様|顧客|ユーザー|고객"
)
_AGENT = regex.compile(
    r"\b(?:agente?|agentin|assistant|(?:chat)?bot|gpt|chatgpt|model|system|support|service|care|helpdesk|operator|advis[eo]r"
    r"|rep|representative|csr|staff|seller|mitarbeiter(?:in)?|berater(?:in)?|kundenservice|conseill(?:er|ère)|atendente"
    r"|asesora?|as+istente|operatore|medewerker|оператор|агент)\b|客服|助手|オペレーター|상담원"
)
_SERVING = {"apology", "sympathy", "offer", "commitment", "suggestion"}
_CLEAR_SIGNAL = 0.2  # The least gap between two speakers' mean `customer` signals.
_CLEAR_SHARE = 0.15  # The least gap between their shares of serving acts.


class Side(NamedTuple):
    """The customer's speaker numbers, or None if everyone counts, and the basis of that choice."""

    speakers: Set[int] | None
    basis: str  # "given", "role", "inferred" or EVERYONE.


def choose_side(turns: Sequence[Row], given: Set[str]) -> Side:
    """Take the customer from the `given` names, else from roles, else by how two speakers behave."""
    said = defaultdict(list)
    for number, turn in zip(speaker_numbers(turns), turns, strict=True):
        said[number].append(turn)
    if given and (named := {number for number, own in said.items() if given & folded(speaker_name(own[0]))}):
        return Side(named, "given")
    if EVERYONE in given:
        return Side(None, EVERYONE)
    roles = {number: _role(own[0].get("role")) or _role(speaker_name(own[0])) for number, own in said.items()}
    customers = {number for number, role in roles.items() if role == "customer"}
    others = [number for number, role in roles.items() if role != "agent"]
    if customers and (len(customers) < len(said) or len(said) == 1):
        return Side(customers, "role")
    if len(others) == 1 < len(said):
        return Side(set(others), "role")
    if len(others) == 2 and (lead := _customer_lead(*(list(filter(tasks_of, said[number])) for number in others))):
        return Side({others[lead < 0]}, "inferred")
    return Side(None, EVERYONE)


def _role(name: object) -> str | None:
    return _named_role(name[:100]) if isinstance(name, str) else None


@lru_cache(maxsize=4096)
def _named_role(name: str) -> str | None:
    """An agent's words come first, for `Customer support`."""
    words = regex.sub(r"[\d_]|(?<=\p{Ll})(?=\p{Lu})", " ", name).casefold()
    return "agent" if _AGENT.search(words) else "customer" if _CUSTOMER.search(words) else None


def _customer_lead(*pair: Sequence[Row]) -> float:
    """From two speakers' tagged turns: positive if the first is clearly the customer, negative if the second, or 0."""
    if all("customer" in turn.get("signals", ()) for turns in pair for turn in turns):
        first, second = (fmean([turn["signals"]["customer"] for turn in turns] or [0.5]) for turns in pair)
        return first - second if abs(first - second) >= _CLEAR_SIGNAL else 0
    if not all(pair):
        return 0
    first, second = (fmean(turn.get("act") in _SERVING for turn in turns) for turns in pair)
    return second - first if abs(first - second) >= _CLEAR_SHARE else 0
