"""Teaching a copy of a model one more task."""

import copy
import logging

import torch

from turntag.data.readers.columns import plain
from turntag.errors import require
from turntag.inference.int8 import Int8Encoder
from turntag.modeling import TaggerModel
from turntag.modeling.taught import TaughtHead
from turntag.teaching.discriminant import Linear
from turntag.teaching.features import extract, standardize
from turntag.teaching.fitting import fit
from turntag.teaching.lesson import Lesson

logger = logging.getLogger("turntag")


def teach(model: TaggerModel, lesson: Lesson) -> TaggerModel:
    """A copy of `model` that has the lesson's task too, in place of any earlier task of that name."""
    require(
        not isinstance(model.encoder, Int8Encoder),
        "A model in int8 cannot be taught. Teach it without int8, save it, and load the result with int8.",
    )
    for task in model.config.taught:
        if plain(task) == plain(lesson.task):
            require(task == lesson.task, f"The model has the task {task} already. Use that spelling, or another name.")
            logger.warning("This replaces the task %s. Its earlier examples count only if they are given again.", task)
    rows = [row for excerpt in lesson.excerpts for row in excerpt]
    features = extract(model, ([row.turn for row in excerpt] for excerpt in lesson.excerpts))
    features = features[torch.tensor([row.kind != "context" for row in rows])]
    rows = [row for row in rows if row.kind != "context"]
    scaled = standardize(model, features, [row.kind for row in rows])
    linear, quality = fit(lesson, rows, scaled.values)
    weight = linear.weight * scaled.scale
    entry = {"labels": lesson.labels, "multiple": lesson.multiple, **quality}
    return _with_task(model, lesson.task, entry, Linear(weight, linear.bias - weight @ scaled.center))


def _with_task(model: TaggerModel, task: str, entry: dict, linear: Linear) -> TaggerModel:
    tasks = {}
    if (head := model.taught_head) is not None:
        sizes = list(map(len, model.config.taught_labels.values()))
        parts = map(Linear, head.weight.cpu().split(sizes), head.bias.cpu().split(sizes))
        tasks = dict(zip(model.config.taught_labels, parts, strict=True))
    tasks[task] = linear
    taught = copy.deepcopy(model, {id(model.processor): model.processor})
    taught.config.taught[task] = entry
    taught.taught_head = head = TaughtHead(taught.config)
    weights, biases = zip(*(tasks[name] for name in taught.config.taught_labels), strict=True)
    head.load_state_dict({"weight": torch.cat(weights), "bias": torch.cat(biases)})
    head.to(model.device)
    return taught
