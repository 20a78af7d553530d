"""A tagger's scores on labelled dialogues."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from turntag.data import find_corpus, read_dialogues
from turntag.errors import InputError, require
from turntag.evaluation.gold import has_gold, spell_gold
from turntag.evaluation.scores import check_protocol
from turntag.evaluation.tagged import score_tagged, with_gold
from turntag.progress import with_progress

if TYPE_CHECKING:
    from turntag.inference import DialogueTaggingPipeline


def evaluate(
    tagger: "DialogueTaggingPipeline",
    dialogues: Any,
    *,
    split: str = "test",
    protocol: str | None = None,
    tasks: str | Collection[str] | None = None,
    context: str = "full",
    distributed: bool = False,
) -> dict[str, dict[str, Any]]:
    """Tag labelled dialogues, and score each task that both the model and the data have.

    ```python
    dialogue = [{"text": "It left at ten.", "sentiment": "neutral"}, {"text": "I see."}]
    scores = turntag.evaluate(turntag.load("tiny"), [dialogue])
    print(list(scores), scores["sentiment"]["turns"])
    # ['sentiment'] 1
    ```

    Args:
        tagger: What `turntag.load` returns.
        dialogues: Whatever `load_dialogues` takes or returns. Turns without a label, or with a coarse one (`a|b`),
            are context and are not scored, unless the task has multiple labels.
            A label that the model lacks is refused.
        split: The split to score, if the data has splits.
        protocol: `"macro"` or `"mastodon"`. By default a named corpus's own, and otherwise `"macro"`.
        tasks: The only task or tasks to score.
        context: `"past"` labels each turn without looking at later ones.
        distributed: Whether to share the tagging among the processes of a launcher, which must all make this call.

    Returns:
        For each task, `precision`, `recall`, `f1`, `accuracy`, `calibration_error` and the rest of `score_task`.
    """
    from turntag.inference.sharding import tag_in_shards

    protocol = protocol or protocol_of(dialogues)
    check_protocol(protocol)
    config = tagger.model.config
    labels = config.all_labels
    asked = list(labels) if tasks is None else [tasks] if isinstance(tasks, str) else list(tasks)
    for task in asked:
        require(task in labels, f"The model has no task {task!r}. It has: {', '.join(labels)}.")
    gold = list(read_dialogues(dialogues, split=split))
    scored = [task for task in asked if has_gold(gold, task)]
    require(scored, f"The data has no {' or '.join(asked)} labels to score this model by.")
    for task in scored:
        if problem := spell_gold(gold, task, labels[task], config.is_multiple(task)):
            raise InputError(
                f"In {problem}. It has: {', '.join(labels[task])}. "
                "Use a model trained on these labels, or score another task alone."
            )

    if distributed:
        results = tag_in_shards(tagger, gold, context=context)
    else:
        results = zip(gold, tagger.stream(gold, context=context), strict=True)
    turns = sum(len(dialogue["turns"]) for dialogue in gold)
    scores = score_tagged([with_gold(*result, scored) for result in with_progress(results, turns)], protocol, scored)
    require(scores, "The data has only coarse labels (a|b), which cannot be scored.")
    return scores


def protocol_of(source: Any) -> str:
    """The protocol by which a source is scored, unless the user names one."""
    return corpus.protocol if (corpus := find_corpus(source)) else "macro"
