"""Weapons, and the other things that a spell can be cast on."""

import rollwright as rw


class Possession(rw.Item):
    """An object or an animal."""

    animal: bool = False
    damage_taken: rw.Amount = 0
    spirit_power: rw.Amount = 0
    """The power of the spirit that is bound into it, if one is."""

    @property
    def magical(self) -> bool:
        return self.spirit_power > 0

    @property
    def familiar(self) -> bool:
        return self.magical & self.animal


class Weapon(Possession):
    """What a character fights with: by default, fists."""

    skill: str = "brawl"
    damage: rw.DiceText = "1d3"
    strike_rank: rw.Amount = 3
    base_chance: rw.Amount | None = None
    """For a weapon that is easier or harder to use than the skill list's average."""
