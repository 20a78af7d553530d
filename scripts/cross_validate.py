"""Score a recipe by grouped cross-validation over its training and development dialogues.

For data whose development split is too small to compare settings. Each fold trains for the recipe's full number of
epochs, branches of one thread stay in one fold, and the held-out predictions of all folds are scored together.
A label that the recipe withholds from training, though its model has it, is scored like any other.

    python scripts/cross_validate.py darer-mastodon config.margin_weight=0 training.num_train_epochs=30
"""

import argparse
from dataclasses import asdict, replace
from itertools import chain
from tempfile import TemporaryDirectory

import turntag
from turntag.evaluation import score_tagged, with_gold
from turntag.training import Recipe, labels_of
from turntag.training.run import build_trainer, load_splits, recipe_arguments
from turntag.training.splits import related_groups

FOLDS = 5


def without_withholding(recipe: Recipe) -> Recipe:
    """The recipe, less each `relabel` to null of a label that its model has."""
    data = [asdict(source) for source in recipe.sources]
    for source in data:
        for task, changes in source["relabel"].items():
            own = recipe.config.get(f"{task}_labels", ())
            source["relabel"][task] = {old: new for old, new in changes.items() if new or old not in own}
    return replace(recipe, data=data)


def held_out_predictions(recipe: Recipe, fold: int) -> list[dict]:
    with TemporaryDirectory() as folder:
        args = recipe_arguments(recipe, output_dir=folder, eval_strategy="no", save_strategy="no")
        dialogues, gold = (list(chain(*load_splits(each, args))) for each in (recipe, without_withholding(recipe)))
        held = {index for group in related_groups(dialogues, seed=0)[fold::FOLDS] for index in group}
        recipe.config = labels_of(dialogues) | recipe.config
        trainer = build_trainer(recipe, args, [turns for i, turns in enumerate(dialogues) if i not in held], [])
        trainer.train()
    tagger = turntag.DialogueTaggingPipeline(trainer.model, probabilities=True)
    return [with_gold({"turns": gold[index]}, tagger(dialogues[index])) for index in sorted(held)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipe")
    parser.add_argument("changes", nargs="*", metavar="KEY=VALUE")
    options = parser.parse_args()
    chosen = Recipe.load(options.recipe, *options.changes)
    tagged = [dialogue for fold in range(FOLDS) for dialogue in held_out_predictions(chosen, fold)]
    for task, scores in score_tagged(tagged, recipe_arguments(chosen).protocol).items():
        print(task, *(f"{name} {100 * scores[name]:.1f}" for name in ("f1", "precision", "recall")))
