"""Tagged dialogues for people to read: summaries as data, and a report as one HTML page."""

from turntag.reporting.page import render_report
from turntag.reporting.summaries import list_actions, summarize_dialogues, summarize_speakers

__all__ = ["list_actions", "render_report", "summarize_dialogues", "summarize_speakers"]
