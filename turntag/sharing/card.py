"""The model card, written from a config and its `provenance`."""

import re
import zlib
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCardData, RepoCard
from jinja2 import Environment, PackageLoader, StrictUndefined

from turntag.configuration import TurntagConfig
from turntag.errors import InputError
from turntag.sharing.credits import credit, default_license
from turntag.validation import check_names

PLACEHOLDER = "path/or/hub-id"

# The keywords of `Trainer.create_model_card`, and the key in the card's metadata of those that have one.
_FIELDS = {
    "license": "license",
    "language": "language",
    "tags": "tags",
    "finetuned_from": "base_model",
    "dataset_tags": "datasets",
    **dict.fromkeys(["model_name", "tasks", "dataset", "dataset_args"]),
}
_HUB_ID = re.compile(r"(?:[\w-]+/)?[\w.-]+", re.ASCII)


def describe(config: TurntagConfig, **fields: Any) -> None:
    """Note in the config what a user says for the card, in the keywords of `Trainer.create_model_card`."""
    check_names(fields, list(_FIELDS), "The model card")
    noted = config.provenance.get("card", {})
    given = {name: value for name, value in fields.items() if value is not None}
    if "tags" in given:
        given["tags"] = _union(noted.get("tags"), given["tags"])
    if given:
        config.provenance["card"] = noted | given


def write_card(config: TurntagConfig, folder: str | PathLike) -> None:
    """Write `README.md`. Of a card that somebody has edited, only the metadata that `describe` was given changes."""
    path = Path(folder, "README.md")
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_replaceable(path):
        path.write_text(render_card(config), encoding="utf-8")
    elif _is_card(text := path.read_text("utf-8", "replace")):
        path.write_text(_update(text, _described(config)), encoding="utf-8")


def card_to_upload(config: TurntagConfig, folder: Path, tags: str | Iterable[str] | None) -> str:
    """The folder's edited card if it has one, and otherwise a new one, with `tags` added."""
    path = folder / "README.md"
    edited = "" if is_replaceable(path) else path.read_text("utf-8", "replace")
    tags = _union(_described(config).get("tags"), tags)
    return _update(edited if _is_card(edited) else render_card(config), {"tags": tags} if tags else {})


def is_replaceable(path: Path) -> bool:
    """Whether a new card may go to `path`: it holds nothing, or a generated card that nobody has edited."""
    if not path.exists():
        return True
    text, length = path.read_text("utf-8", "replace"), len(_checksum_line(""))
    return text[-length:] == _checksum_line(text[:-length])


def render_card(config: TurntagConfig) -> str:
    """The card as Markdown, which ends in a checksum by which edits are noticed."""
    provenance: dict[str, Any] = {"splits": {}, "settings": {}, "results": [], "card": {}} | config.provenance
    said, labels = provenance["card"], getattr(config, "all_labels", {})
    data = _union(provenance.get("data"), provenance.get("earlier_data"), said.get("dataset"))
    head = config.model_type.removeprefix("turntag-")
    metadata = {
        "library_name": "turntag",
        "pipeline_tag": "text-classification" if labels else "feature-extraction",
        "base_model": provenance.get("base_model"),
        "language": getattr(config, "language", None),
        "license": default_license([*data, *(["own-data"] if getattr(config, "taught", None) else [])]),
        "datasets": [name for name in data if _HUB_ID.fullmatch(name)] or None,
        **_described(config),
        "tags": _union(["dialogue-tagging", "dialogue-act", "sentiment-analysis", head], said.get("tags")),
        "model_name": said.get("model_name", f"turntag-{head}"),
        "eval_results": _results(provenance["results"], said) or None,
    }
    environment = Environment(loader=PackageLoader(__package__, ""), undefined=StrictUndefined, trim_blocks=True)
    environment.filters["code"] = _code
    text = environment.get_template("card.md.jinja").render(
        metadata=ModelCardData(**metadata).to_yaml(),
        head=head,
        config=config,
        labels=labels,
        provenance=provenance,
        credits={name: credit(name) for name in data},
        model_id=PLACEHOLDER,
    )
    return text + _checksum_line(text)


def _results(results: list[dict[str, Any]], said: dict[str, Any]) -> list[EvalResult]:
    """The `model-index`. Where the user names one task or one dataset, the results are filed under it."""

    def one(field: str, default: Any = None) -> Any:
        return names[0] if len(names := _union(said.get(field))) == 1 else default

    return [
        EvalResult(
            task_type=one("tasks", "text-classification"),
            task_name=f"Dialogue tagging: {task}",
            dataset_type=_hub_id(one("dataset_tags", result["data"])),
            dataset_name=one("dataset", result["data"] or "unnamed"),
            dataset_config=one("dataset_args"),
            dataset_split=result["split"],
            metric_type=metric,
            metric_name=f"{task} {metric} ({result['protocol']} protocol)",
            metric_value=round(scores[metric], 4),
        )
        for result in results
        for task, scores in result["scores"].items()
        for metric in ("f1", "accuracy")
    ]


def _hub_id(name: str) -> str:
    """A name in the only form that the Hub takes for a dataset's type."""
    return name if _HUB_ID.fullmatch(name) else re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip("-") or "unnamed"


def _described(config: TurntagConfig) -> dict[str, Any]:
    """The metadata that the user has given."""
    return {key: value for name, value in config.provenance.get("card", {}).items() if (key := _FIELDS.get(name))}


def _update(text: str, metadata: dict[str, Any]) -> str:
    """A card with these values in its metadata. Tags add to those that it has."""
    if not metadata:
        return text
    card = parse_card(text)
    for key, value in metadata.items():
        card.data[key] = _union(card.data.get(key), value) if key == "tags" else value
    return str(card)


def parse_card(text: str) -> RepoCard:
    try:
        return RepoCard(text)
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"The metadata at the top of README.md is not valid YAML. {error}") from error


def _is_card(text: str) -> bool:
    """Whether a README was written for the Hub, and is not somebody's notes."""
    return "library_name: turntag" in text


def _union(*groups: str | Iterable[str] | None) -> list[str]:
    """The names in order, each once. A group may be one name."""
    lists = ([group] if isinstance(group, str) else group or () for group in groups)
    return list(dict.fromkeys(name for names in lists for name in names))


def _checksum_line(text: str) -> str:
    return f"\n\n<!-- Saving the model rewrites this card, unless it was edited. {zlib.crc32(text.encode()):08x} -->\n"


def _code(value: Any) -> str:
    """A user's string as a Markdown code span, in which no markup has any effect."""
    return "`" + " ".join(str(value).replace("`", "'").replace("|", "¦").split()) + "`"
