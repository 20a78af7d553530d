"""Metrics: both papers' protocols, per-class scores and calibration."""

from typing import TYPE_CHECKING, Any

from turntag.evaluation.calibration import calibration_error
from turntag.evaluation.evaluating import evaluate, protocol_of
from turntag.evaluation.gold import spell_gold
from turntag.evaluation.scores import PROTOCOLS, score_task
from turntag.evaluation.tagged import score_tagged, with_gold

if TYPE_CHECKING:
    from turntag.evaluation.metric import DialogueTaggingMetric

__all__ = [
    "PROTOCOLS",
    "DialogueTaggingMetric",
    "calibration_error",
    "evaluate",
    "protocol_of",
    "score_tagged",
    "score_task",
    "spell_gold",
    "with_gold",
]


def __getattr__(name: str) -> Any:
    """Import the `evaluate` library, which takes seconds, only for those who ask for its metric."""
    if name == "DialogueTaggingMetric":
        from turntag.evaluation.metric import DialogueTaggingMetric

        return DialogueTaggingMetric
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
