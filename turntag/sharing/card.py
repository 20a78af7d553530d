"""The model card, written from a config and its `provenance`."""

import zlib
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from turntag.configuration import TurntagConfig

PLACEHOLDER = "path/or/hub-id"

CORPUS_TERMS = {
    "mastodon": "Cerisara et al., COLING 2018. Its repository is under GPL-3.0.",
    "dailydialog": "Li et al., IJCNLP 2017. CC BY-NC-SA 4.0: **non-commercial use only**.",
    "meld": "Poria et al., ACL 2019. GPL-3.0.",
    "mrda": "Shriberg et al., SIGDIAL 2004, as prepared by Nathan Duran. His repository is under GPL-3.0.",
    **dict.fromkeys(
        ["chat-examples", "everyday-examples", "support-examples"],
        "Short dialogues that come with turntag, written and labelled by a model. Apache-2.0.",
    ),
}


def _seal(text: str) -> str:
    return f"\n\n<!-- Saving the model rewrites this card, unless it was edited. {zlib.crc32(text.encode()):08x} -->\n"


def is_replaceable(path: Path) -> bool:
    """Whether a new card may go to `path`: it holds nothing, or a generated card that nobody has edited."""
    if not path.exists():
        return True
    text, length = path.read_text("utf-8", "replace"), len(_seal(""))
    return text[-length:] == _seal(text[:-length])


def _code(value: Any) -> str:
    """A user's string as a Markdown code span, in which no markup has any effect."""
    return "`" + " ".join(str(value).replace("`", "'").replace("|", "¦").split()) + "`"


def render_card(config: TurntagConfig) -> str:
    provenance: dict[str, Any] = {"splits": {}, "settings": {}, "results": []} | config.provenance
    data = list(dict.fromkeys(provenance.get("data", []) + provenance.get("earlier_data", [])))
    head = config.model_type.removeprefix("turntag-")
    results = [
        EvalResult(
            task_type="text-classification",
            task_name=f"Dialogue tagging: {task}",
            dataset_type=result["data"],
            dataset_name=result["data"],
            dataset_split=result["split"],
            metric_type=metric,
            metric_name=f"{task} {metric} ({result['protocol']} protocol)",
            metric_value=round(scores[metric], 4),
        )
        for result in provenance["results"]
        for task, scores in result["scores"].items()
        for metric in ("f1", "accuracy")
    ]
    metadata = ModelCardData(
        library_name="turntag",
        tags=["dialogue-tagging", "dialogue-act", "sentiment-analysis", head],
        base_model=provenance.get("base_model"),
        language=getattr(config, "language", None),
        license="cc-by-nc-sa-4.0" if "dailydialog" in data else None,
        model_name=f"turntag-{head}",
        eval_results=results or None,
    )
    environment = Environment(loader=PackageLoader(__package__, ""), undefined=StrictUndefined, trim_blocks=True)
    environment.filters["code"] = _code
    text = environment.get_template("card.md.jinja").render(
        metadata=metadata.to_yaml(),
        head=head,
        config=config,
        labels=getattr(config, "labels", {}),
        provenance=provenance,
        data=data,
        terms=CORPUS_TERMS,
        model_id=PLACEHOLDER,
    )
    return text + _seal(text)
