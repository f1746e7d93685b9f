"""The character sheet: ten stats, and their passive uses."""

from collections.abc import Mapping
from random import Random
from typing import ClassVar, Self

from pydantic import Field

import rollwright as rw
from rollwright_strife.belongings import Outfit, Race, Weapon
from rollwright_strife.tables import DAMAGE_BY_STRENGTH, MOVEMENT_BY_INITIATIVE, SPIRIT_BY_INTELLECT, STATS


class StrifeSettings(rw.Settings):
    triple_counts_as_double: bool = Field(
        default=False, description="A slot with three layers also pays the penalty for two."
    )


class Sheet(rw.Character):
    settings: ClassVar[StrifeSettings] = StrifeSettings()
    floors: ClassVar[Mapping[str, int]] = {
        **dict.fromkeys(["melee_crit", "ranged_crit", "spirit_crit", "faith_crit", "movement"], 0),
        "max_hp": 1,
    }

    strength: int = rw.stat(0, 20, default=10, abbreviation="STR")
    agility: int = rw.stat(0, 20, default=10, abbreviation="AGIL")
    stamina: int = rw.stat(0, 20, default=10, abbreviation="STAM")
    intellect: int = rw.stat(0, 20, default=10, abbreviation="INT")
    wisdom: int = rw.stat(0, 20, default=10, abbreviation="WIS")
    avoidance: int = rw.stat(0, 20, default=10, abbreviation="AVD")
    perception: int = rw.stat(0, 20, default=10, abbreviation="PER")
    resolve: int = rw.stat(0, 20, default=10, abbreviation="RES")
    initiative: int = rw.stat(0, 20, default=10, abbreviation="INIT")
    charm: int = rw.stat(0, 20, default=10)

    level: int = rw.stat(1)
    hit_dice_total: int = rw.stat(0, doc="The sum of the hit dice rolled at each level.")
    hp: int = rw.pool("max_hp")

    race: Race = Race(name="human")
    worn: Outfit = ()
    weapon: Weapon = Weapon()
    equipment: tuple[rw.Item, ...] = Field(default=(), description="Anything else that gives modifiers.")

    # Class pools. A class without one leaves its maximum at 0.

    max_vigor: int = rw.stat(0)
    max_stealth: int = rw.stat(0, doc="Before noisy armour.")
    max_fury: int = rw.stat(0)
    max_spirit: int = rw.stat(0)
    max_faith: int = rw.stat(0)
    max_focus: int = rw.stat(0)

    vigor: int = rw.pool("max_vigor")
    stealth: int = rw.pool("usable_stealth")
    fury: int = rw.pool("max_fury")
    spirit: int = rw.pool("max_spirit")
    faith: int = rw.pool("max_faith")
    focus: int = rw.pool("max_focus")

    # Defence

    @rw.derived
    def armor(self) -> int:
        """The sum over the pieces worn."""
        return sum(piece.armor * piece.equipped for piece in self.worn)

    @rw.derived
    def stiff(self) -> int:
        """How many stiff pieces are worn."""
        return sum(piece.stiff & piece.equipped for piece in self.worn)

    @rw.derived
    def noisy(self) -> int:
        """How many noisy pieces are worn."""
        return sum(piece.noisy & piece.equipped for piece in self.worn)

    def _slots_with(self, layers: int) -> int:
        pieces: dict[str, int] = {}
        for piece in self.worn:
            slot = rw.fold_name(piece.slot)
            pieces[slot] = pieces.get(slot, 0) + piece.equipped
        return sum(count == layers for count in pieces.values())

    @rw.derived
    def double_layers(self) -> int:
        """How many slots have two pieces."""
        return self._slots_with(2) + (self.triple_layers if self.settings.triple_counts_as_double else 0)

    @rw.derived
    def triple_layers(self) -> int:
        """How many slots have three pieces."""
        return self._slots_with(3)

    @rw.derived
    def layer_penalty(self) -> int:
        """What layered armour takes from physical hit and crit ratings."""
        return self.double_layers + 2 * self.triple_layers

    @rw.derived
    def armored_agility(self) -> int:
        """Agility less stiff armour, as tests, roll-offs and melee use it."""
        return self.agility - self.stiff

    @rw.derived
    def dodge(self) -> int:
        """Avoidance less stiff armour."""
        return self.avoidance - self.stiff

    @rw.derived
    def ac(self) -> int:
        """Armour class, which a physical attack must reach."""
        return self.armor + self.dodge

    # Attack. A hit rating is added to the attack roll, and a crit rating is a percentage.

    @rw.derived
    def damage_modifier(self) -> int:
        """Added to melee and thrown damage."""
        return DAMAGE_BY_STRENGTH[self.strength]

    @rw.derived
    def melee_hit(self) -> int:
        return self.armored_agility - 10 - self.layer_penalty

    @rw.derived
    def melee_crit(self) -> int:
        return rw.max(self.armored_agility // 3 - self.layer_penalty, 0)

    @rw.derived
    def ranged_hit(self) -> int:
        """For thrown weapons too."""
        return self.perception - 10 - self.layer_penalty

    @rw.derived
    def ranged_crit(self) -> int:
        """For thrown weapons too."""
        return rw.max(self.perception // 3 - self.layer_penalty, 0)

    @rw.derived
    def spirit_hit(self) -> int:
        return self.intellect - 10 - self.noisy

    @rw.derived
    def spirit_crit(self) -> int:
        return rw.max(self.intellect // 3 - self.noisy, 0)

    @rw.derived
    def faith_hit(self) -> int:
        return self.wisdom - 10 - self.noisy

    @rw.derived
    def faith_crit(self) -> int:
        return rw.max(self.wisdom // 3 - self.noisy, 0)

    @rw.derived
    def focus_penalty(self) -> int:
        """What noisy armour takes from the hit and crit ratings of Focus powers."""
        return self.noisy

    # Pools and movement

    @rw.derived
    def max_hp(self) -> int:
        return rw.max(self.level * self.stamina + self.hit_dice_total, 1)

    @rw.derived
    def spirit_per_level(self) -> int:
        """What each new level adds to a Spirit pool."""
        return SPIRIT_BY_INTELLECT[self.intellect]

    @rw.derived
    def stealth_penalty(self) -> int:
        """What noisy armour takes from the Stealth pool."""
        return 3 * self.noisy

    @rw.derived
    def usable_stealth(self) -> int:
        """The most Stealth that can be held in this armour."""
        return rw.max(self.max_stealth - self.stealth_penalty, 0)

    @rw.derived
    def movement(self) -> float:
        """Inches per movement phase."""
        burden = rw.choose(self.race.implacable, 0, self.triple_layers) / 2
        return rw.max(4 + self.race.movement + MOVEMENT_BY_INITIATIVE[self.initiative] - burden, 0)

    # Resistances, as percentages

    @rw.derived
    def arcane_resistance(self) -> int:
        return self.intellect * 2 + self.race.resistances.get("arcane", 0)

    @rw.derived
    def elemental_resistance(self) -> int:
        return self.stamina * 2 + self.race.resistances.get("elemental", 0)

    @rw.derived
    def natural_resistance(self) -> int:
        return self.stamina + self.wisdom + self.race.resistances.get("natural", 0)

    @rw.derived
    def holy_resistance(self) -> int:
        return self.resolve * 2 + self.race.resistances.get("holy", 0)

    @rw.derived
    def demonic_resistance(self) -> int:
        return self.wisdom + self.resolve + self.race.resistances.get("demonic", 0)

    @rw.derived
    def mental_resistance(self) -> int:
        return self.intellect + self.wisdom + self.race.resistances.get("mental", 0)

    # Creation and levels

    @rw.creation_rule
    def stats_are_rolled(self) -> None:
        """Each stat is one that 3d6 can roll."""
        for stat in STATS:
            rolled = self.base(stat)
            rw.require((rolled >= 3) & (rolled <= 18), f"{stat} is {rolled}, which 3d6 cannot roll")

    @classmethod
    def random_fields(cls, random: Random, fixed: Mapping[str, object]) -> Mapping[str, object]:
        return {stat: sum(random.randint(1, 6) for _ in range(3)) for stat in STATS}

    def level_up(self, hit_die: int = 0) -> Self:
        """A copy one level higher, given what its class's hit die rolled."""
        rw.require(hit_die >= 0, f"a hit die cannot roll {hit_die}")
        max_spirit = self.base("max_spirit")
        return self.replace(
            level=self.base("level") + 1,
            hit_dice_total=self.base("hit_dice_total") + hit_die,
            max_spirit=max(max_spirit + self.spirit_per_level, 0) if max_spirit else 0,
        )
