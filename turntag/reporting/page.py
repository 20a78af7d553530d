"""The report: one HTML page that holds its own data, style and script."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable
from importlib.resources import files
from string import Template
from typing import Any

from turntag.reporting.collection import Collection, Names
from turntag.reporting.content import page_content
from turntag.reporting.tone import Polarity

# Joined in this order into one module, so each script may use what those before it define.
SCRIPTS = (
    *("dom", "address", "data", "verdict", "search", "filters", "charts"),
    *("chat", "dialogues", "actions", "speakers", "scores", "terms", "overview", "main"),
)
STYLES = ("base", "views")


def render_report(
    dialogues: Iterable[Any],
    polarity: Polarity | None = None,
    *,
    customer: Names = None,
    title: str = "Dialogue report",
    protocol: str = "macro",
) -> str:
    """Write a page that needs no server and no network. Save it as UTF-8.

    Args:
        dialogues: Tagged dialogues, each `{"id": ..., "turns": [...]}` or a bare list of tagged turns. Turns with
            `gold_act` or `gold_sentiment` add scores, confusion matrices and the confident mistakes.
        polarity: `{sentiment: +1 or -1}`, as in `tagger.model.config.polarity`. Without it there is no ranking.
        customer: The speaker or speakers whose side counts, or `"everyone"`. By default it is found in each dialogue.
        title: The page's heading.
        protocol: How the scores average over classes: `"macro"` or `"mastodon"`.
    """
    content = page_content(Collection(dialogues, polarity, customer), protocol)
    script = "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
    style = "\n".join(_asset(f"{name}.css") for name in STYLES)
    page = Template(_asset("page.html")).substitute(
        title=html.escape(title),
        # With no "<" left, no text can close the script element or open a comment in it.
        content=json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_digest=_digest(script),
        style=style,
        style_digest=_digest(style),
    )
    # UTF-8 cannot hold a lone surrogate. This spells it as JSON does.
    return page.encode(errors="backslashreplace").decode()


def _asset(name: str) -> str:
    return (files("turntag.reporting") / "assets" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    """The hash by which the page's content security policy admits this source and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
