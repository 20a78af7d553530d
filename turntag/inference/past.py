"""Labelling a turn from that turn and earlier ones only."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from turntag.modeling import TaggerModel
from turntag.modeling.packing import blocks, pad, ranges
from turntag.processing import EncodedDialogue

HISTORY = 16  # Turns, the newest included.


def model_inputs(model: TaggerModel, dialogues: Sequence[EncodedDialogue]) -> dict[str, Tensor]:
    return {name: value.to(model.device) for name, value in model.processor.collate(dialogues).items()}


def context_free_vectors(model: TaggerModel, dialogues: Sequence[EncodedDialogue]) -> Tensor | None:
    """The encoder's vector for each turn, or `None` for DiaBERT, in which a vector depends on the turns around it."""
    return model.encode(**model_inputs(model, dialogues)) if model.config.layout == "utterance" else None


def past_logits(
    model: TaggerModel, turns: EncodedDialogue, vectors: Tensor | None, ends: np.ndarray, positions: np.ndarray
) -> dict[str, Tensor]:
    """Logits for the `turns` at `ends`, each read as the last turn of a dialogue of at most `HISTORY` turns.

    Args:
        turns: The turns of one or more dialogues, end to end.
        vectors: What `context_free_vectors` gives for them.
        positions: For each of `ends`, how many turns precede it in its dialogue.
    """
    lengths, speakers = np.minimum(positions + 1, HISTORY), np.array(turns.speakers)
    logits: dict[str, list[Tensor]] = defaultdict(list)
    for block in blocks(lengths, 2048):
        sizes, stops = lengths[block], ends[block] + 1
        inputs = {}
        if vectors is None or model.config.taught:  # Taught tasks read the tokens too.
            windows = map(slice, stops - sizes, stops)
            inputs = model_inputs(model, [EncodedDialogue(turns.tokens[at], turns.speakers[at], {}) for at in windows])
        if vectors is not None:
            index = ranges(stops - sizes, sizes)
            speaker_ids = pad(sizes, model.device).to_grid(torch.from_numpy(speakers[index]).to(model.device), -1)
            inputs |= {"speaker_ids": speaker_ids, "turn_vectors": vectors[index]}
        outputs = model(**inputs, output_signals=False, return_dict=True)
        for name, values in outputs.items():
            logits[name].append(values[np.arange(len(sizes)), sizes - 1])
    return {name: torch.cat(parts) for name, parts in logits.items()}
