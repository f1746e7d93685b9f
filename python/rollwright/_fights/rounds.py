"""The round limit that fights and repeated actions share."""

from __future__ import annotations

from contextlib import AbstractContextManager

from rollwright._rules.flow import Loop, repeat

DEFAULT_ROUNDS = 1000


def rounds_up_to(max_rounds: int | None) -> AbstractContextManager[Loop]:
    """With no limit given, thrown dice stop at the default and exact odds follow the loop to its end."""
    return repeat(give_up_after=DEFAULT_ROUNDS) if max_rounds is None else repeat(max_rounds)
