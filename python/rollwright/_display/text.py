"""Values as short text. It imports little, since even one roll at the command line needs it."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral, Real

_CONTROL_CODES = [*range(32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: repr(chr(code))[1:-1] for code in _CONTROL_CODES if chr(code) != "\n"}


def printable(text: str) -> str:
    """Spells out the characters that a terminal would obey instead of showing."""
    return text.translate(_ESCAPES)


def percent(chance: float) -> str:
    """Never shows as 0% or 100% what is neither."""
    if 0 < chance < 0.00005:
        return "<0.01%"
    return ">99.99%" if 0.99995 <= chance < 1 else f"{chance:.2%}"


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real) and not isinstance(value, Integral):
        return format(float(value), ".0f" if abs(float(value)) >= 10_000 else ".5g")
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_nested(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ", ".join(map(_nested, value)) or "none"
    return "none" if value is None else str(value)


def _nested(value: object) -> str:
    return f"({shown(value)})" if isinstance(value, Mapping | list | tuple) and value else shown(value)
