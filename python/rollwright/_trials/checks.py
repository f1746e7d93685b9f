"""Refuses bad counts and sizes before any work starts."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rollwright._errors import LimitError, UsageError

MOST_TRIALS = 10**15
MOST_THREADS = 4096
SURELY_FITS = 1 << 26
"""Bytes that are not worth asking the system about."""


def count_of(given: Any, what: str, most: int = MOST_TRIALS) -> int:
    """A whole number from 1 up. It may be written as a float, such as `1e6`."""
    if type(given) is int:
        count = given
    elif isinstance(given, float) and given.is_integer():
        count = int(given)
    elif hasattr(given, "__index__") and not isinstance(given, bool) and not hasattr(given, "__len__"):
        count = operator.index(given)
    else:
        raise UsageError(f"{what} must be a whole number, not {given!r:.60}")
    if count < 1:
        raise UsageError(f"{what} must be at least 1" + (f", not {count}" if count > -most else ""))
    if count > most:
        raise LimitError(f"{what} is past the limit of {most:,}")
    return count


def threads_of(given: object) -> int | None:
    return None if given is None else count_of(given, "threads", MOST_THREADS)


@contextmanager
def memory_for(size: int, what: str, advice: str) -> Iterator[None]:
    """Around an allocation. The system would grant more than it has, and kill us on filling it."""
    refusal = LimitError(f"{what} would take {size / 1e9:,.2f} GB, more memory than is free; {advice}")
    if size > SURELY_FITS:
        import psutil

        if size > psutil.virtual_memory().available:
            raise refusal
    try:
        yield
    except MemoryError:
        raise refusal from None
