"""Progress bars for long commands."""

from __future__ import annotations

import sys
from typing import Any

_QUIET_SECONDS = 0.5


def progress_bar(label: str, total: float = 1) -> Any:
    """A tqdm bar on standard error that erases itself. It is silent off a terminal, and for short work."""
    from tqdm import tqdm

    silent = sys.stderr is None or not sys.stderr.isatty()
    form = "{l_bar}{bar}| {remaining} left"
    return tqdm(desc=label, total=total, disable=silent, delay=_QUIET_SECONDS, leave=False, bar_format=form)
