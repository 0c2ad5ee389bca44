"""Presentation helpers for the chapters: figures, sentences, tables and limits.

Whatever these functions display also carries its content as rounded text, so that
rerunning a notebook and comparing its outputs notices a change. Displaying needs
IPython; importing does not.
"""

from lcbook._support.colours import COLORS, SERIES
from lcbook.book._figure import setup, show
from lcbook.book._limit import extrapolate
from lcbook.book._slider import slider
from lcbook.book._text import equation, expect_warnings, say, stated, table

__all__ = [
    "COLORS",
    "SERIES",
    "equation",
    "expect_warnings",
    "extrapolate",
    "say",
    "setup",
    "show",
    "slider",
    "stated",
    "table",
]
