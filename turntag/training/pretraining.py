"""Continued masked-word pretraining in DiaBERT's layout."""

from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    AutoConfig,
    AutoModelForMaskedLM,
    DataCollatorForLanguageModeling,
    set_seed,
)

from turntag.errors import require
from turntag.modeling.pretrained import load_backbone, load_tokenizer, quietly, window_size
from turntag.processing import DialogueProcessor
from turntag.processing.normalization import is_corpus_spelling
from turntag.sharing.saving import atomic_folder
from turntag.training.arguments import DialogueTrainingArguments
from turntag.training.dataset import Dialogues
from turntag.training.folder import exclusive, nothing_to_resume, remove_checkpoints
from turntag.training.resumable import ResumableTrainer
from turntag.training.run import training_arguments

_DEFAULTS = {"num_train_epochs": 3, "learning_rate": 5e-5, "warmup_steps": 0.06, "per_device_train_batch_size": 8}
_WITHOUT_EVALUATION = {"eval_strategy": "no", "metric_for_best_model": None}


def windows_of(processor: DialogueProcessor, dialogues: Any, segments: bool) -> list[dict[str, list[int]]]:
    """One example for each of DiaBERT's windows."""
    batch = processor.collate(processor.encode(dialogues, labels=False))
    edges = [0, *batch["sequence_lengths"].cumsum(0).tolist()]
    names = ["input_ids", "token_type_ids"] if segments else ["input_ids"]
    return [{name: batch[name][start:end].tolist() for name in names} for start, end in pairwise(edges)]


def pretrain(dataset: Any, encoder: str, output_dir: str | PathLike, *, resume: bool = False, **settings: Any) -> None:
    """Teach `encoder` to read entire dialogues, and save it as an ordinary encoder for `layout="diabert"`.

    Args:
        dataset: Dialogues, as `load_dialogues` gives them. They need no labels.
        settings: Fields of `DialogueTrainingArguments`.
    """
    args = training_arguments(_DEFAULTS | settings | _WITHOUT_EVALUATION | {"output_dir": str(output_dir)})
    with exclusive(Path(output_dir), args.should_save):
        if not nothing_to_resume(Path(output_dir), resume, args.overwrite):
            _pretrain(Dialogues.parse(dataset), encoder, args, resume)


def _pretrain(dialogues: Dialogues, encoder: str, args: DialogueTrainingArguments, resume: bool) -> None:
    output_dir = Path(args.output_dir or "")
    set_seed(args.seed)
    tokenizer = load_tokenizer(encoder)
    config = AutoConfig.from_pretrained(encoder, trust_remote_code=False)
    require(
        type(config) in MODEL_FOR_MASKED_LM_MAPPING,
        f"{config.model_type} has no masked-word head. Pretrain an encoder such as BERT or RoBERTa.",
    )
    model = load_backbone(encoder, two_segments=True, auto_class=AutoModelForMaskedLM)
    normalize = is_corpus_spelling(turn["text"] for turns in dialogues for turn in turns)
    processor = DialogueProcessor(tokenizer, "diabert", window_size(model), normalize)
    trainer = ResumableTrainer(
        model,
        args,
        train_dataset=windows_of(processor, dialogues, segments=getattr(model.config, "type_vocab_size", 0) > 1),
        data_collator=DataCollatorForLanguageModeling(tokenizer),
    )
    trainer.train(resume)
    if args.should_save:
        with atomic_folder(output_dir) as staging, quietly():
            model.save_pretrained(staging)
            tokenizer.save_pretrained(staging)
        remove_checkpoints(output_dir)
