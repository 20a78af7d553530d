"""The `dialogue-tagging` pipeline."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, islice
from os import PathLike
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from turntag.configuration.validation import check_names
from turntag.data.schema import Turn, as_turns
from turntag.errors import require
from turntag.inference.language import foreign_turns, weigh
from turntag.inference.live import Conversation
from turntag.inference.past import HISTORY, encode, past_logits
from turntag.modeling import TaggerModel
from turntag.processing import EncodedDialogue
from turntag.processing.inputs import as_dialogues

TASK = "dialogue-tagging"
TaggedTurn = dict[str, Any]

logger = logging.getLogger("turntag")


def batched(dialogues: Iterable[Any], budget: int, most: int | None = None, size: Callable = len) -> Iterator[list]:
    """Consecutive dialogues, at `most` so many and of at most `budget` turns together unless one alone has more."""
    batch: list = []
    turns = 0
    for dialogue in dialogues:
        if batch and (turns + size(dialogue) > budget or len(batch) == (most or budget)):
            yield batch
            batch, turns = [], 0
        batch.append(dialogue)
        turns += size(dialogue)
    yield batch


class DialogueTaggingPipeline(Pipeline):
    """Labels every turn of a dialogue. Each stage works on a batch of dialogues."""

    # `pipeline()` is to load nothing but the model, which brings its processor.
    _load_processor = _load_tokenizer = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    model: TaggerModel

    def __init__(self, model: Any, processor: Any = None, device: Any = None, **kwargs: Any) -> None:
        require(
            isinstance(model, TaggerModel), f"Dialogue tagging needs a turntag tagger, not a {type(model).__name__}."
        )
        model.processor = processor or model.processor
        require(model.processor, "This model has no processor. Its folder should hold processor_config.json.")
        if device is None and torch.backends.mps.is_available():
            device = "cpu"  # Apple's GPUs lack the float64 of DARER's running sums.
        super().__init__(model.eval(), processor=model.processor, device=device, **kwargs)
        self._has_warned = False

    def __call__(self, inputs: Any, batch_size: int | None = None, **options: Any) -> Any:  # type: ignore[override]
        """Tag one dialogue (a dict for each turn) or many (a list for each).

        Args:
            inputs: A dialogue is a list of turns, and a turn is a string or `{"speaker": ..., "text": ...}`.
            batch_size: The most dialogues in a batch. By default a batch is as many as hold a set number of turns.
            probabilities: Whether to add every label's probability to each turn.
            context: `"full"` reads the whole dialogue; `"past"` labels a turn from that turn and earlier ones only.
            signals: Whether to add the probability of each of the model's signals. They need the full context.
        """
        dialogues, single = as_dialogues(inputs)
        tagged = list(self._tag(dialogues, batch_size, **options))
        return tagged[0] if single else tagged

    def stream(
        self, dialogues: Iterable[Any], batch_size: int | None = None, **options: Any
    ) -> Iterator[list[TaggedTurn]]:
        """Tag any number of dialogues lazily, in order and in flat memory."""
        return self._tag(map(as_turns, dialogues), batch_size, **options)

    def _tag(
        self, dialogues: Iterable[list[Turn]], batch_size: int | None, **options: Any
    ) -> Iterator[list[TaggedTurn]]:
        reading, _, writing = self._sanitize_parameters(**options)
        budget = 1024 if self.device.type == "cpu" else 8192
        for batch in batched(dialogues, budget, batch_size or self._batch_size):
            if not any(batch):
                yield from ([] for _ in batch)
                continue
            with torch.inference_mode():
                outputs = self._forward(self.preprocess(batch, **self._preprocess_params | reading))
                tagged = self.postprocess(outputs, **self._postprocess_params | writing)
            yield from tagged

    def start(self, probabilities: bool = False) -> Conversation:
        """Begin a live conversation, to which turns are added one by one."""
        return Conversation(self, probabilities)

    def save_pretrained(self, save_directory: str | PathLike, **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> str:  # type: ignore[override]
        return self.model.push_to_hub(repo_id, **kwargs)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        check_names(options, ["context", "probabilities", "signals"], "The pipeline")
        require(options.get("context", "full") in ("full", "past"), 'context must be "full" or "past".')
        writing = {name: options.pop(name) for name in ("probabilities", "signals") if name in options}
        return options, {}, writing

    def preprocess(self, dialogues: list[list[Turn]], context: str = "full") -> dict[str, Any]:  # type: ignore[override]
        foreign, languages = [], self.model.config.languages
        for turns in dialogues:
            evidence = [weigh(turn["text"], languages) for turn in turns]
            if context == "full":
                foreign += foreign_turns(evidence)
            else:
                foreign += [
                    foreign_turns(evidence[max(0, end - HISTORY) : end])[-1] for end in range(1, len(turns) + 1)
                ]
        encoded = self.model.processor.encode(dialogues, labels=False)
        return {"dialogues": dialogues, "encoded": encoded, "foreign": foreign, "context": context}

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        model, encoded = self.model, inputs["encoded"]
        if inputs["context"] == "past":
            tokens, speakers, _ = zip(*encoded, strict=True)
            turns = EncodedDialogue(list(chain(*tokens)), list(chain(*speakers)), {})
            positions = np.array([position for ids in speakers for position in range(len(ids))])
            vectors = encode(model, encoded) if model.config.layout == "utterance" else None
            return inputs | {"logits": past_logits(model, turns, vectors, np.arange(len(positions)), positions)}
        batch = self._ensure_tensor_on_device(model.processor.collate(encoded), model.device)
        outputs, present = model(**batch), batch["speaker_ids"] >= 0
        return inputs | {"logits": {name.removesuffix("_logits"): value[present] for name, value in outputs.items()}}

    def postprocess(
        self, outputs: dict[str, Any], probabilities: bool = False, signals: bool = False
    ) -> list[list[TaggedTurn]]:  # type: ignore[override]
        rows: list[TaggedTurn] = [
            {"turn": position, "speaker": turn["speaker"], "text": turn["text"]}
            for turns in outputs["dialogues"]
            for position, turn in enumerate(turns)
        ]
        for task, names in self.model.config.labels.items():
            logits, score_key = outputs["logits"][task].cpu(), f"{task}_score"
            distributions = logits.softmax(-1)
            if any(outputs["foreign"]):
                distributions[torch.tensor(outputs["foreign"])] = 1 / len(names)
            for row, best, score in zip(rows, logits.argmax(-1).tolist(), distributions.amax(-1).tolist(), strict=True):
                row[task], row[score_key] = names[best], score
            for row, values in zip(rows, distributions.tolist() if probabilities else (), strict=False):
                row[f"{task}_probabilities"] = dict(zip(names, values, strict=True))
        if signals:
            names = self.model.config.signals
            require(not names or "signal" in outputs["logits"], 'Signals need context="full".')
            values = outputs["logits"]["signal"].sigmoid().tolist() if names else [[]] * len(rows)
            for row, chances in zip(rows, values, strict=True):
                row["signals"] = dict(zip(names, chances, strict=True))
        for row in compress(rows, outputs["foreign"]):
            row["understood"] = False
        if any(outputs["foreign"]) and not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Some turns are in a language that this model does not know (it knows %s). "
                "Their labels are guesses, scored at chance.",
                ", ".join(self.model.config.languages),
            )
        remaining = iter(rows)
        return [list(islice(remaining, len(turns))) for turns in outputs["dialogues"]]


PIPELINE_REGISTRY.register_pipeline(TASK, pipeline_class=DialogueTaggingPipeline, pt_model=AutoModel, type="text")
