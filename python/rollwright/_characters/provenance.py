"""Which stored fields each value on a sheet rests on.

While a rule has written none of them, it can take the value from the sheet instead of working it out. That
keeps inventories and the like out of the rule's shape, so that one trace serves far more characters.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple
from weakref import WeakValueDictionary

PROVENANCE = 1
"""Its place in a sheet. Before it comes the table of the values' places, and after it the values."""


class Origin(NamedTuple):
    fields: frozenset[str]
    modified: bool
    """Whether any modifier, active or not, is aimed at the value."""
    borrowable: bool
    """Whether it is a whole number or flag that a formula or modifier gives, and no mere constant."""


class Provenance:
    """Equal ones are one object, so that a shape can be matched by identity."""

    __slots__ = ("__weakref__", "origins")

    def __init__(self, origins: Mapping[str, Origin]) -> None:
        self.origins = origins


_known: WeakValueDictionary[object, Provenance] = WeakValueDictionary()


def provenance_of(origins: Mapping[str, Origin]) -> Provenance:
    return _known.setdefault(tuple(origins.items()), Provenance(origins))
