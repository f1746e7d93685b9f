"""A progress bar that appears only on a terminal, and only once a run has proved long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from rollwright._errors import UsageError

if TYPE_CHECKING:
    from rich.progress import Progress

Report: TypeAlias = Callable[[int, int], object]
"""Takes the trials done, and the trials that are expected in all."""

_QUIET_SECONDS = 0.5
_QUIET_BLOCKS = 16


def report_for(progress: bool | Report, blocks: int) -> Report | None:
    if callable(progress):
        return progress
    if not isinstance(progress, bool):
        raise UsageError(f"progress must be True, False or a function of (done, total), not {progress!r:.60}")
    return Bar() if progress and blocks > _QUIET_BLOCKS and sys.stderr and sys.stderr.isatty() else None


class Bar:
    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._shown: Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        if self._shown is None:
            if time.perf_counter() - self._began < _QUIET_SECONDS:
                return
            from rich.console import Console
            from rich.progress import Progress

            self._shown = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._shown.add_task("Simulating")
            self._shown.start()
        self._shown.update(self._shown.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        if self._shown is not None:
            self._shown.stop()
