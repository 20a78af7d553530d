"""The baseline head, which sees one turn at a time."""

from torch import Tensor

from turntag.configuration import LinearTaggerConfig
from turntag.data.schema import Task
from turntag.modeling.heads import Estimate, Head
from turntag.modeling.structure import Structure
from turntag.modeling.tagger import TaggerModel


class LinearHead(Head):
    def __init__(self, config: LinearTaggerConfig, input_size: int) -> None:
        super().__init__(config, input_size)
        self.classifiers = self.classifiers_for(input_size)

    def forward(self, vectors: Tensor, structure: Structure) -> dict[Task, Estimate]:
        vectors = self.dropout(vectors)
        return {task: Estimate([self.classifiers[task](vectors)], []) for task in self.tasks}


class LinearTaggerForDialogueTagging(TaggerModel):
    """An encoder with a linear classifier for each task.

    ```python
    model = turntag.LinearTaggerForDialogueTagging.from_bilstm([["Ready?", "Yes."]], act_labels=["question", "answer"])
    print(model(**model.processor(["Is it ready?", "Yes.", "Good."])).act_logits.shape)
    # torch.Size([1, 3, 2])
    ```

    `from_encoder` starts from a pretrained transformer instead, and `from_pretrained` loads a checkpoint.
    """

    config: LinearTaggerConfig
    head_class = LinearHead
