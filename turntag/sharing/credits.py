"""Whose data a model learned from, and the licence that follows."""

from collections.abc import Collection

from turntag.data import CORPORA

# The data of the bundled models, none of which limits a model's use. The named corpora carry their own terms.
OPEN_DATA = {
    "ami": "The AMI Meeting Corpus. CC BY 4.0.",
    "casino": "CaSiNo, by Chawla et al., 2021. CC BY 4.0.",
    "convabuse": "ConvAbuse, by Cercas Curry et al., 2021. CC BY 4.0.",
    "dbdc3": "The third Dialogue Breakdown Detection Challenge. MIT.",
    "dynasent": "DynaSent, by Potts et al., 2021. CC BY 4.0.",
    "goemotions": "GoEmotions, by Demszky et al., 2020. CC BY 4.0.",
    "molweni": "Molweni, by Li et al., 2020. Apache-2.0.",
    "multidogo": "MultiDoGO, by Peskov et al., 2019. CDLA-Permissive-1.0.",
    "multiwoz": "MultiWOZ, by Budzianowski et al., 2018, in ConvLab's copy of version 2.1. MIT and Apache-2.0.",
    "persuasion": "Persuasion for Good, by Wang et al., 2019. Apache-2.0.",
    "premo": "Pull-request comments, by Coutinho et al., 2024. MIT.",
    "xed": "XED, by Öhman et al., 2020. CC BY 4.0.",
    **dict.fromkeys(
        ["turntag-examples", "chat-examples", "everyday-examples", "support-examples"],
        "turntag's own dialogues, model-written and model-labelled. Apache-2.0.",
    ),
}


def credit(name: str) -> str:
    """Who made the data of this name, and on what terms."""
    if corpus := CORPORA.get(name):
        return f"{corpus.credit}. {corpus.terms}"
    return OPEN_DATA.get(name, "Its terms are not recorded here.")


def default_license(data: Collection[str]) -> str:
    """The Hub's id of the licence that a model takes from its data: a non-commercial one before any other.

    With data of the user's own it is `unknown`, as only they can grant a licence.
    """
    if inherited := {CORPORA[name].license for name in data if name in CORPORA}:
        return min(inherited, key=lambda license: ("-nc" not in license, license))
    return "apache-2.0" if data and OPEN_DATA.keys() >= set(data) else "unknown"
