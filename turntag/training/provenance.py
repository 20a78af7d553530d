"""What a run notes in the config for the model card: counts, settings and scores, but no text and no path."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from turntag.configuration import TaggerConfig
from turntag.errors import require
from turntag.training.arguments import DialogueTrainingArguments
from turntag.training.folder import OVERWRITE

_SETTINGS = (
    *("num_train_epochs", "learning_rate", "head_learning_rate", "layer_decay", "lr_scheduler_type", "warmup_steps"),
    *("weight_decay", "per_device_train_batch_size", "gradient_accumulation_steps", "world_size", "max_grad_norm"),
    *("freeze_layers", "lora_rank", "prior_correction", "early_stopping_patience", "bf16", "fp16", "seed"),
    *("freeze_word_embeddings", "load_best_model_at_end"),
)
_REWRITTEN_BY_SAVING = {"architectures", "dtype", "encoder_config", "transformers_version"}
_MAY_CHANGE = {"num_train_epochs", "early_stopping_patience", "load_best_model_at_end", *_REWRITTEN_BY_SAVING}


def record_data(
    config: TaggerConfig, names: Sequence[str], training: Any, development: Any, resumed: Path | None
) -> None:
    """Describe this run's data. The names of earlier runs' data are kept, because their terms still apply."""
    splits = {"training": training} | (development if isinstance(development, dict) else {"development": development})
    provenance = config.provenance
    earlier = provenance.get("earlier_data", []) + provenance.get("data", [])
    if resumed:  # The model in memory may have been through this very run.
        earlier = json.loads((resumed / "config.json").read_bytes())["provenance"].get("earlier_data", [])
    provenance["earlier_data"], provenance["data"] = list(dict.fromkeys(earlier)), list(names)
    provenance["splits"] = {
        name: {"dialogues": len(split), "turns": sum(map(len, split))} for name, split in splits.items() if split
    }
    provenance["results"] = []


def is_fine_tuning(config: TaggerConfig) -> bool:
    """Whether the run that `record_data` described starts from a trained model."""
    return bool(config.provenance.get("earlier_data"))


def record_settings(config: TaggerConfig, args: DialogueTrainingArguments, rates: tuple[float, float]) -> None:
    settings = {name: getattr(args, name) for name in _SETTINGS}
    settings["learning_rate"], settings["head_learning_rate"] = rates
    config.provenance["settings"] = {
        name: getattr(value, "value", value) for name, value in settings.items() if value is not None
    }


def record_results(config: TaggerConfig, protocol: str, scores: dict[Any, dict]) -> None:
    """Note the scores on the development split."""
    kept = {task: {name: values[name] for name in ("f1", "accuracy", "turns")} for task, values in scores.items()}
    data = "+".join(config.provenance["data"])
    config.provenance["results"].append({"data": data, "split": "development", "protocol": protocol, "scores": kept})


def check_same_run(checkpoint: Path, config: TaggerConfig) -> None:
    """Refuse to resume a run with other data or settings. Only its length may change."""

    def facts(text: str | bytes) -> dict[str, Any]:
        values = json.loads(text)
        provenance = values.pop("provenance")
        values |= {"data": provenance.get("splits"), **provenance.get("settings", {})}
        return {name: value for name, value in values.items() if name not in _MAY_CHANGE}

    saved, current = facts((checkpoint / "config.json").read_bytes()), facts(config.to_json_string())
    for name in saved | current:
        require(
            saved.get(name) == current.get(name),
            f"{checkpoint} belongs to a run with other {name}. Resume with the same settings, or start again with "
            f"{OVERWRITE}.",
        )
