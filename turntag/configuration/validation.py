"""The checks of `turntag.validation` that configs use."""

from turntag.validation import check_names

__all__ = ["check_names"]
