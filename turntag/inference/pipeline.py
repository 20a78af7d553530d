"""The `dialogue-tagging` pipeline."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import Pipeline

from turntag.data.schema import Turn, as_turns
from turntag.data.tagged import TaggedTurn
from turntag.errors import require
from turntag.inference.decoding import Decoder, Prediction
from turntag.inference.language import foreign_turns, weigh
from turntag.inference.live import Conversation
from turntag.inference.past import HISTORY, context_free_vectors, model_inputs, past_logits
from turntag.inference.units import Units, check_units
from turntag.modeling import TaggerModel
from turntag.modeling.checks import check_tokenizer
from turntag.modeling.tagger import unwrap
from turntag.processing import DialogueProcessor, EncodedDialogue
from turntag.processing.inputs import as_dialogues
from turntag.validation import check_names

TASK = "dialogue-tagging"


def batched(dialogues: Iterable[Any], budget: int, most: int | None = None, size: Callable = len) -> Iterator[list]:
    """Consecutive dialogues, at `most` so many and of at most `budget` turns together unless one alone has more.

    The model's outputs are padded to a batch's longest dialogue, so that rectangle is bounded too.
    """
    batch: list = []
    turns = longest = 0
    for dialogue in dialogues:
        length = size(dialogue)
        padded = (len(batch) + 1) * max(longest, length)
        if batch and (turns + length > budget or padded > 32 * budget or len(batch) == (most or budget)):
            yield batch
            batch, turns, longest = [], 0, 0
        batch.append(dialogue)
        turns, longest = turns + length, max(longest, length)
    yield batch


class Batch(NamedTuple):
    """Dialogues ready for the model, and for each of their turns whether it is in a language that the model lacks."""

    dialogues: Sequence[Sequence[Turn]]
    encoded: list[EncodedDialogue]
    foreign: list[bool]


class DialogueTaggingPipeline(Pipeline):
    """Labels every turn of a dialogue. `turntag.load` gives one. Each stage works on a batch of dialogues.

    ```python
    tagger = turntag.load("tiny")
    print([(turn["turn"], turn["text"]) for turn in tagger(["Is it ready?", "Yes, thanks!"])])
    # [(0, 'Is it ready?'), (1, 'Yes, thanks!')]
    ```

    Each turn is a `TaggedTurn`, which also has `speaker`, `act`, `act_score`, `sentiment` and `sentiment_score`.
    """

    # `pipeline()` is to load nothing but the model, which brings its processor.
    _load_processor = _load_tokenizer = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    model: TaggerModel

    processor: DialogueProcessor

    def __init__(
        self, model: Any, processor: DialogueProcessor | None = None, device: Any = None, **kwargs: Any
    ) -> None:
        """`model` is a tagger, which may be compiled or wrapped by PEFT."""
        tagger = unwrap(model)
        require(
            processor or tagger.processor, "This model has no processor. Its folder should hold processor_config.json."
        )
        for tokenizer in (getattr(processor, "tokenizer", None), kwargs.get("tokenizer")):
            if tokenizer is not None:
                check_tokenizer(tokenizer, tagger.config)
        tagger.processor = processor or tagger.processor
        kwargs.pop("local_files_only", None)  # `pipeline()` passes it on after loading.
        if device is None and torch.backends.mps.is_available():
            device = "cpu"  # On Apple's GPUs, DARER's float64 sums go to the CPU and back.
        super().__init__(model.eval(), processor=tagger.processor, device=device, **kwargs)
        self._decoder = Decoder(tagger.config)

    def __call__(self, inputs: Any, batch_size: int | None = None, **options: Any) -> Any:  # type: ignore[override]
        """Tag one dialogue (a dict for each turn) or many (a list for each).

        Args:
            inputs: A dialogue is a list of turns, and a turn is a string or `{"speaker": ..., "text": ...}`.
            batch_size: The most dialogues in a batch. By default a batch is as many as hold a set number of turns.
            probabilities: Whether to add every label's probability to each turn.
            context: `"full"` reads the entire dialogue; `"past"` labels a turn from that turn and earlier ones only.
            signals: Whether to add the probability of each of the model's signals. They need the full context.
            unit: `"sentence"` labels each sentence of a turn, and gives a dict for each.
            only: A speaker's name, or a list of them. Others' turns are read in part, as context, and get no dict.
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
        given = self._sanitize_parameters(**options)
        defaults = self._preprocess_params, self._forward_params, self._postprocess_params
        preprocessing, forwarding, postprocessing = (a | b for a, b in zip(defaults, given, strict=True))
        require(not (forwarding.get("signals") and forwarding.get("context") == "past"), 'Signals need context="full".')
        budget = 1024 if self.device.type == "cpu" else 8192
        splitting = {name: preprocessing.pop(name) for name in ("unit", "only") if name in preprocessing}
        split = (Units(turns, **splitting) for turns in dialogues)
        for units in batched(split, budget, batch_size or self._batch_size):
            batch = [each.turns for each in units]
            tagged: Iterator[TaggedTurn] = iter(())
            if any(batch):
                with torch.inference_mode():
                    prediction = self._forward(self.preprocess(batch, **preprocessing), **forwarding)
                    tagged = iter(self.postprocess(prediction, **postprocessing))
            yield from (each.restore(islice(tagged, len(each))) for each in units)

    def start(self, probabilities: bool = False) -> Conversation:
        """Begin a live conversation, to which turns are added one by one."""
        return Conversation(self.model, self._decoder, probabilities)

    def teach(
        self,
        dialogues: Any = None,
        *,
        task: str,
        labels: Any = None,
        multiple: bool = False,
        allow_none: bool | None = None,
        **reading: Any,
    ) -> "DialogueTaggingPipeline":
        """A new tagger that also gives `task` and `task_score`. Its scores are in `model.config.taught[task]`.

        Args:
            dialogues: Whatever `load_dialogues` takes, in which some turns have a label in the field or column `task`.
            labels: A YAML file or a mapping that gives each label a `description`, `examples` or both.
            multiple: Whether a turn may have any number of labels.
            allow_none: Whether a turn that fits no label gets `none`. By default it does if `labels` is given.
            reading: `columns` and `encoding`, as for `load_dialogues`. `columns` may name the task's column too.
        """
        from turntag.teaching.lesson import read_lesson
        from turntag.teaching.teaching import teach

        check_names(reading, ["columns", "encoding"], "teach")
        lesson = read_lesson(task, dialogues, labels, multiple=multiple, allow_none=allow_none, **reading)
        options = self._preprocess_params | self._forward_params | self._postprocess_params
        model = teach(unwrap(self.model), lesson)
        return type(self)(model, task=TASK, device=self.device, batch_size=self._batch_size, **options)

    def save_pretrained(self, save_directory: str | PathLike, **kwargs: Any) -> None:
        unwrap(self.model).save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:  # type: ignore[override]
        return unwrap(self.model).push_to_hub(repo_id, **kwargs)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        check_names(options, ["context", "only", "probabilities", "signals", "unit"], "The pipeline")
        require(options.get("context", "full") in ("full", "past"), 'context must be "full" or "past".')
        check_units(options.get("unit", "turn"), options.get("only"))
        stages = ["context", "unit", "only"], ["context", "signals"], ["probabilities", "signals"]
        first, second, third = ({name: options[name] for name in names if name in options} for names in stages)
        return first, second, third

    def preprocess(self, dialogues: Sequence[Sequence[Turn]], context: str = "full") -> Batch:  # type: ignore[override]
        foreign, languages = [], self.model.config.languages
        for turns in dialogues:
            evidence = [weigh(turn["text"], languages) for turn in turns]
            if context == "full":
                foreign += foreign_turns(evidence)
            else:
                foreign += [
                    foreign_turns(evidence[max(0, end - HISTORY) : end])[-1] for end in range(1, len(turns) + 1)
                ]
        return Batch(dialogues, self.model.processor.encode(dialogues, labels=False), foreign)

    def _forward(self, batch: Batch, context: str = "full", signals: bool = False) -> Prediction:  # type: ignore[override]
        model = self.model
        positions = [position for turns in batch.dialogues for position in range(len(turns))]
        if context == "past":
            tokens, speakers, _ = zip(*batch.encoded, strict=True)
            turns = EncodedDialogue(list(chain(*tokens)), list(chain(*speakers)), {})
            vectors = context_free_vectors(model, batch.encoded)
            logits = past_logits(model, turns, vectors, np.arange(len(positions)), np.array(positions))
        else:
            inputs = model_inputs(model, batch.encoded)
            outputs, present = model(**inputs, output_signals=signals, return_dict=True), inputs["speaker_ids"] >= 0
            logits = {name: values[present] for name, values in outputs.items() if name.endswith("_logits")}
        return Prediction(list(chain(*batch.dialogues)), positions, logits, batch.foreign)

    def postprocess(  # type: ignore[override]
        self, prediction: Prediction, probabilities: bool = False, signals: bool = False
    ) -> list[TaggedTurn]:
        """The batch's tagged turns, dialogue after dialogue."""
        return self._decoder(prediction, probabilities, signals)
