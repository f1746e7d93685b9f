import pytest

import rollwright as rw
from rollwright import _core
from rollwright._fights import crowds


@pytest.fixture(params=["skirmish", "crowd"])
def either_layout(request, monkeypatch):
    """Fights battles of any size as small ones are fought, and then as large ones are."""
    monkeypatch.setattr(crowds, "MOST_IN_A_SKIRMISH", 2 if request.param == "crowd" else 10_000)
    monkeypatch.setattr(rw.battle, "_shapes", _core.Shapes())
