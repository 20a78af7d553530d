"""Why a model decided: BCDCN's kernels, and DARER's estimates step by step. These need the `plots` extra."""

from typing import Any

import torch

from turntag.data import as_turns, printable
from turntag.errors import InputError, require

try:
    from matplotlib.figure import Figure
except ImportError:
    raise InputError('Plots need matplotlib. Install turntag with its extra: pip install ".[plots]"') from None


def _explain(tagger: Any, dialogue: Any, field: str, needs: str) -> tuple[Any, list[str]]:
    """A field of the model's output for one dialogue, and a caption for each turn."""
    turns, model = as_turns(dialogue), tagger.model
    with torch.inference_mode():
        outputs = model(
            **model.processor([[turn | {"act": None, "sentiment": None} for turn in turns]]).to(model.device),
            explain=True,
        )
    require(outputs.get(field) and all(outputs[field].values()), f"This plot needs {needs}.")
    lines = (f"{turn['speaker']}: {turn['text']}" if turn["speaker"] else turn["text"] for turn in turns)
    return outputs[field], [f"#{number} {_plain(line)}" for number, line in enumerate(lines)]


def _plain(text: str) -> str:
    """Short, and never read as a formula."""
    line = printable(text)
    return (line if len(line) <= 48 else f"{line[:47]}…").replace("$", r"\$")


def plot_kernels(tagger: Any, dialogue: Any, turn: int) -> Figure:
    """The weight that each head gives to the turns around `turn`, for each layer and channel (BCDCN's Figure 5)."""
    kernels, captions = _explain(tagger, dialogue, "kernel_weights", "a BCDCN model that has kernels")
    require(0 <= turn < len(captions), f"turn must be from 0 to {len(captions) - 1}.")
    depth, reach = len(tagger.model.config.kernel_sizes), max(tagger.model.config.kernel_sizes) // 2
    shown = range(max(0, turn - reach), min(len(captions), turn + reach + 1))
    figure = Figure(figsize=(4 + 2 * depth, 1 + 0.4 * len(shown) * len(kernels)), layout="constrained")
    grid = figure.subplots(len(kernels), depth, sharey=True, squeeze=False)
    for row, (task, layers) in zip(grid, kernels.items(), strict=True):
        for number, (axes, layer) in enumerate(zip(row, layers, strict=True), 1):
            weights = layer[0, turn].T.float().cpu()
            margin = reach - len(weights) // 2
            weights = torch.nn.functional.pad(weights, (0, 0, margin, margin), value=torch.nan)
            weights = weights[shown.start - turn + reach : shown.stop - turn + reach]
            image = axes.imshow(weights.numpy(), vmin=0, vmax=1, cmap="Blues", aspect="auto")
            axes.set(title=f"{task}, layer {number}", xlabel="head", yticks=range(len(shown)))
            axes.set_yticklabels([captions[index] for index in shown])
            axes.locator_params("x", integer=True)
    figure.colorbar(image, ax=grid, label="kernel weight")
    figure.suptitle(f"What turn #{turn} draws on")
    return figure


def plot_steps(tagger: Any, dialogue: Any, turns: range | None = None) -> Figure:
    """How the probabilities of each turn's three likeliest labels change over DARER's steps.

    Args:
        turns: The turns to draw, by default the first 12. The model always reads the whole dialogue.
    """
    estimates, captions = _explain(tagger, dialogue, "step_probabilities", "a DARER model")
    shown = [turn for turn in (range(12) if turns is None else turns) if 0 <= turn < len(captions)]
    require(shown, f"turns must include one from 0 to {len(captions) - 1}.")
    figure = Figure(figsize=(5 * len(estimates), 0.6 + 1.3 * len(shown)), layout="constrained")
    grid = figure.subplots(len(shown), len(estimates), sharex=True, sharey=True, squeeze=False)
    for column, (task, steps) in zip(grid.T, estimates.items(), strict=True):
        labels = tagger.model.config.labels[task]
        for axes, turn in zip(column, shown, strict=True):
            paths = torch.stack([step[0, turn] for step in steps], dim=1).float().cpu()
            likeliest = paths.amax(1).argsort(descending=True)[:3].tolist()
            lines = [
                axes.plot(paths[index], style)[0] for index, style in zip(likeliest, ["o-", "s--", "^:"], strict=False)
            ]
            axes.legend(
                lines,
                [_plain(labels[i]) for i in likeliest],
                fontsize="small",
                loc="center left",
                bbox_to_anchor=(1, 0.5),
            )
            axes.set(ylim=(-0.05, 1.05), xticks=range(len(steps)))
            axes.set_title(captions[turn], loc="left", fontsize="medium")
        column[-1].set_xlabel(f"step ({task})")
    figure.supylabel("probability")
    return figure
