"""Carrying out a recipe."""

import logging
from dataclasses import fields
from pathlib import Path
from typing import Any

from transformers import set_seed

from turntag.data import label_counts, shared_dialogues
from turntag.errors import InputError, require
from turntag.evaluation import protocol_of
from turntag.modeling import HEADS, TaggerModel
from turntag.training.arguments import DialogueTrainingArguments
from turntag.training.averaging import average_models
from turntag.training.dataset import Dialogues
from turntag.training.folder import remove_checkpoints
from turntag.training.mixture import Source
from turntag.training.recipe import Recipe, RecipeData
from turntag.training.splits import hold_out, labels_of
from turntag.training.trainer import DialogueTrainer
from turntag.validation import check_names

logger = logging.getLogger("turntag")


def train(recipe: Recipe, data: RecipeData, folder: Path, resume: bool, overwrite: bool) -> None:
    """Train on data that is read already, save the model, and delete the checkpoints."""
    args = recipe_arguments(recipe, output_dir=str(folder), overwrite=overwrite)
    training, development = load_splits(recipe, args, data)
    if args.should_save:
        _describe(training, development)
    trainer = build_trainer(recipe, args, training, development)
    trainer.train(resume)
    trainer.save_model()
    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        remove_checkpoints(folder)
    trainer.accelerator.wait_for_everyone()


def recipe_arguments(recipe: Recipe, **changes: Any) -> DialogueTrainingArguments:
    """The recipe's training settings. Development data from a named corpus is scored by that corpus's protocol."""
    names = [recipe.dev_data] if recipe.dev_data else [source.name for source in recipe.sources if source.development]
    protocols = set(map(protocol_of, names))
    shared = {"protocol": protocols.pop()} if len(protocols) == 1 else {}
    return training_arguments(shared | recipe.training | changes)


def training_arguments(settings: dict[str, Any]) -> DialogueTrainingArguments:
    check_names(settings, [field.name for field in fields(DialogueTrainingArguments)], "training")
    try:
        return DialogueTrainingArguments(**settings)
    except (TypeError, ValueError) as error:
        raise InputError(f"The training settings do not work: {error}") from error


def build_trainer(
    recipe: Recipe, args: DialogueTrainingArguments, training: Dialogues, development: Dialogues
) -> DialogueTrainer:
    set_seed(args.seed)
    model = _build_model(recipe, training, development)
    sources = recipe.sources + ([Source(recipe.dev_data)] if recipe.dev_data else [])
    names = list(dict.fromkeys(source.public_name for source in sources))
    if not development:  # Or the Trainer would hold out dialogues that are augmented already.
        args.skip_evaluation()
    return DialogueTrainer(model, args, train_dataset=training, eval_dataset=development or None, data_names=names)


def _build_model(recipe: Recipe, training: Dialogues, development: Dialogues) -> TaggerModel:
    """The model gets the data's labels for each task that the training data has. A trained one keeps its other task."""
    learnt = labels_of(training)
    require(learnt, "The training data has no act or sentiment labels.")
    more = labels_of(development)
    settings: dict[str, Any] = {key: sorted({*names, *more.get(key, ())}) for key, names in learnt.items()}
    settings |= recipe.config
    if recipe.model:
        model = average_models([recipe.model] if isinstance(recipe.model, str) else recipe.model)
        require(
            recipe.encoder is None and recipe.head in (None, model.config.model_type.removeprefix("turntag-")),
            f"{recipe.model} has its own head and encoder. Give either a model, or a head and an encoder.",
        )
        return model.with_labels(**settings)
    if recipe.encoder in (None, "bilstm"):
        settings.setdefault("private_vocabulary", not all(source.is_corpus for source in recipe.sources))
        return HEADS[recipe.head or "darer"].from_bilstm(training, **settings)
    return HEADS[recipe.head or "darer"].from_encoder(str(recipe.encoder), **settings)


def load_splits(
    recipe: Recipe, args: DialogueTrainingArguments, data: RecipeData | None = None
) -> tuple[Dialogues, Dialogues]:
    """Training and development dialogues. Any are held out before augmenting, and before a vocabulary is built."""
    sources = recipe.sources
    splits, development = data or recipe.read_data()
    if development is None:
        if not any(held for _, held in splits) and args.eval_strategy != "no":
            splits = [
                hold_out(dialogues, args.dev_fraction, args.data_seed or 0) if source.development else (dialogues, [])
                for source, (dialogues, _) in zip(sources, splits, strict=True)
            ]
        development = [turns for _, held in splits for turns in held]
    training = [turns for source, split in zip(sources, splits, strict=True) for turns in source.augment(split[0])]
    return Dialogues(training), Dialogues(development)


def _describe(training: Dialogues, development: Dialogues) -> None:
    for name, dialogues in (("Training", training), ("Development", development)):
        logger.info("%s: %d dialogues, %d turns", name, len(dialogues), sum(map(len, dialogues)))
        for task, counts in label_counts(dialogues).items():
            if counts:
                logger.info("  %s: %s", task, ", ".join(f"{label} {count}" for label, count in counts.most_common()))
    if not development:
        logger.info("Nothing is held out, so the last epoch is kept.")
    if shared := shared_dialogues(training, development):
        logger.warning(
            "%d development dialogues also stand in the training data, which flatters the scores.", len(shared)
        )
