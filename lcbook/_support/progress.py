"""A progress bar that only a waiting person sees, and that leaves no trace."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

_DELAY = 2.0  # seconds
_FORMAT = "simulating {percentage:3.0f}% |{bar:30}| {remaining} left"


def progress_bar(items: Iterable[Any], total: int) -> tqdm:
    """Show a bar in a terminal or a live notebook, once a run has taken a while."""
    line = _NotebookLine() if _in_live_notebook() else None
    look = {"delay": _DELAY, "leave": False, "bar_format": _FORMAT}
    # None disables it unless it goes to a terminal.
    return tqdm(items, total=total, file=line, disable=False if line else None, **look)


def _in_live_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    kernel = getattr(ipython and ipython.get_ipython(), "kernel", None)
    request: dict[str, Any] = getattr(kernel, "get_parent", dict)()
    # Programs that run a notebook unattended tell the kernel that nobody can type.
    return bool(request.get("content", {}).get("allow_stdin"))


class _NotebookLine:
    """A file whose last line shows in one notebook output, which blanks empty."""

    encoding = "utf-8"
    _handle: Any = None

    def write(self, text: str) -> None:
        bundle = {"text/plain": text.strip()}
        if self._handle:
            self._handle.update(bundle, raw=True)
        elif text.strip():
            display = sys.modules["IPython.display"].display
            self._handle = display(bundle, raw=True, display_id=True)
