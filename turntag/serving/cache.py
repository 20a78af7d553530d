"""The vectors of recent turns. A live client sends each turn 16 times, and encoding is nearly all of the work."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b

import numpy as np
import torch
from torch import Tensor

from turntag.modeling import TaggerModel
from turntag.modeling.encoders import Tokens

SIZE = 16_384  # Turns: the last 16 of a thousand conversations.


class VectorCache:
    """Keeps the vectors that were used last, each under a hash of its turn's tokens."""

    def __init__(self, model: TaggerModel) -> None:
        self.model, self._encode = model, model.encoder.forward
        self._vectors: OrderedDict[bytes, Tensor] = OrderedDict()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Stand in for the encoder, unless it is DiaBERT, whose vectors depend on the turns around them."""
        if self.model.config.layout == "utterance":
            vars(self.model.encoder)["forward"] = self._forward
        try:
            yield
        finally:
            vars(self.model.encoder).pop("forward", None)

    def _forward(self, tokens: Tokens, num_turns: int) -> Tensor:
        ids, turns = tokens.input_ids.cpu().numpy(), tokens.turn_ids.cpu().numpy()
        keys = [blake2b(part.tobytes()).digest() for part in np.split(ids, np.flatnonzero(np.diff(turns)) + 1)]
        if new := {key: turn for turn, key in enumerate(keys) if key not in self._vectors}:
            wanted, owners = sorted(new.values()), turns[tokens.sequence_lengths.cumsum() - 1]
            (part,) = tokens.select([np.flatnonzero(np.isin(owners, wanted))])
            vectors = self._encode(part._replace(turn_ids=part.turn_ids.unique(return_inverse=True)[1]), len(wanted))
            self._vectors.update((keys[turn], vector.clone()) for turn, vector in zip(wanted, vectors, strict=True))
        for key in keys:
            self._vectors.move_to_end(key)
        found = torch.stack([self._vectors[key] for key in keys])
        while len(self._vectors) > SIZE:
            self._vectors.popitem(last=False)
        return found
