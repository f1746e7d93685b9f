"""Weapons, and the other things that a spell can be cast on."""

from pydantic import field_validator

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
    damage: str = "1d3"
    strike_rank: rw.Amount = 3
    base_chance: rw.Amount | None = None
    """For a weapon that is easier or harder to use than the skill list's average."""

    @field_validator("damage")
    @classmethod
    def _check_dice(cls, dice: str) -> str:
        try:
            rw.roll(dice, seed=0)
        except rw.RollwrightError as error:
            raise ValueError(str(error)) from None
        return dice
