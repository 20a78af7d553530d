"""Tagging on several processes, as `accelerate launch` and `torchrun` start them."""

import atexit
import os
import time
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, tee
from typing import Any

import torch

from turntag.data import Dialogue
from turntag.data.tagged import TaggedTurn
from turntag.inference.pipeline import DialogueTaggingPipeline, batched

_ROUND = 8192  # Turns for each process, between two exchanges.


@cache
def pause_at_exit() -> None:
    """Let gloo's threads release their last tensors. One that does so while Python shuts down aborts the process."""
    atexit.register(time.sleep, 1)


def tag_in_shards(
    tagger: DialogueTaggingPipeline, dialogues: Iterable[Dialogue], **options: Any
) -> Iterator[tuple[Dialogue, list[TaggedTurn]]]:
    """Each dialogue with its tagged turns, in order. Every process reads all the input and tags its share of it."""
    if os.environ.get("WORLD_SIZE", "1") == "1":
        dialogues, ahead = tee(dialogues)
        yield from zip(dialogues, tagger.stream(ahead, **options), strict=True)
        return

    from accelerate import PartialState
    from accelerate.utils import gather_object

    state = PartialState(cpu=tagger.device.type == "cpu")
    pause_at_exit()
    tagger.device = torch.device(state.device)
    tagger.model.to(tagger.device)  # type: ignore[arg-type]
    for batch in batched(dialogues, _ROUND * state.num_processes, size=lambda dialogue: len(dialogue["turns"])):
        size = -(-len(batch) // state.num_processes)
        share = batch[state.process_index * size :][:size]
        yield from zip(batch, chain(*gather_object([list(tagger.stream(share, **options))])), strict=True)
    state.destroy_process_group()
