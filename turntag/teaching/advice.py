"""What `teach` tells the user of a taught task."""

from typing import Any

from turntag.data import printable
from turntag.data.taught import NONE
from turntag.data.writers.terminal import table

_ENOUGH_EXAMPLES, _GOOD_F1 = 5, 0.6


def describe(task: str, taught: dict[str, Any]) -> str:
    """A table of the cross-validated scores in an entry of `config.taught`, and which labels need more examples."""
    scores = {label: score for label, score in taught["scores"].items() if score["examples"] or label != NONE}
    rows = [
        {
            "label": label,
            "examples": score["examples"],
            "F1": "-" if score["f1"] is None else f"{100 * score['f1']:.0f}",
            "mistaken for": score["mistaken_for"],
        }
        for label, score in scores.items()
    ]
    lines = [line.rstrip("\n") for line in table(rows, None)]
    if tested := [score["f1"] for score in scores.values() if score["f1"] is not None]:
        part = "" if len(tested) == len(scores) else ", over the labels that have enough examples to test"
        lines.append(f"The cross-validated macro F1 of {task} is {100 * sum(tested) / len(tested):.0f}{part}.")
    if "false_alarms" in taught:
        share = taught["false_alarms"]
        lines.append(f"False alarms: {share:.0%} of a set of everyday turns get a label, though it may fit some.")
    few = [name for name, own in scores.items() if own["examples"] < _ENOUGH_EXAMPLES and name != NONE]
    weak = [name for name, own in scores.items() if (own["f1"] or 0) < _GOOD_F1 and name not in (NONE, *few)]
    for names, reason in ((few, f"fewer than {_ENOUGH_EXAMPLES}"), (weak, f"an F1 below {100 * _GOOD_F1:.0f}")):
        if names:
            lines.append(printable(f"These need more examples, as they have {reason}: {', '.join(names)}."))
    return "\n".join(lines)
