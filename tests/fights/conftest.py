import pytest

import rollwright as rw
from rollwright import _core
from rollwright._fights import crowds, fight


@pytest.fixture(params=["skirmish", "crowd"])
def either_layout(request, monkeypatch):
    """Fights battles of any size as small ones are fought, and then as large ones are."""
    monkeypatch.setattr(fight, "MOST_IN_A_SKIRMISH", 2 if request.param == "crowd" else 10_000)
    monkeypatch.setattr(crowds, "STEPS_PER_LOOKUP", 0)
    monkeypatch.setattr(rw.battle, "_shapes", _core.Shapes())
