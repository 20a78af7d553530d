"""DiaBERT alone: a vector for each turn, read in the context of its dialogue."""

from torch import Tensor
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import can_return_tuple

from turntag.configuration import DiaBertConfig
from turntag.modeling.base import TurntagModel
from turntag.modeling.structure import Structure


class DiaBertModel(TurntagModel):
    """Reads `[CLS] u1 [SEP] [CLS] u2 [SEP] ...` with alternating segments (BCDCN's section 4).

    ```python
    model = turntag.DiaBertModel.from_encoder("google-bert/bert-base-uncased")
    print(model(**model.processor(["Is it ready?", "Yes."])).last_hidden_state.shape)
    # torch.Size([1, 2, 768])
    ```
    """

    config: DiaBertConfig

    def __init__(self, config: DiaBertConfig, backbone: PreTrainedModel | None = None) -> None:
        super().__init__(config, backbone)
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        speaker_ids: Tensor,
        input_ids: Tensor,
        sequence_lengths: Tensor,
        turn_ids: Tensor,
        token_type_ids: Tensor | None = None,
    ) -> BaseModelOutput:
        """Take the processor's output. `last_hidden_state` is `[dialogues, turns, hidden]`, with zeros as padding."""
        vectors = self.encode(speaker_ids, input_ids, sequence_lengths, turn_ids, token_type_ids)
        return BaseModelOutput(last_hidden_state=Structure(speaker_ids).unflatten(vectors))  # type: ignore[arg-type]
