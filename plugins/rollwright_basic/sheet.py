"""The five stats, the secondary stats, and what a hero carries."""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar, Self

from pydantic import Field

import rollwright as rw
from rollwright_basic.creation import STATS, choose_stats, roll_sets
from rollwright_basic.gear import Ability, ByKind, Item
from rollwright_basic.settings import HOUSE_FORMULAS, Settings


class Sheet(rw.Character):
    settings: ClassVar[Settings] = Settings()

    brawn: int = rw.stat(1, default=2, abbreviation="B")
    awareness: int = rw.stat(1, default=2, abbreviation="A")
    skill: int = rw.stat(1, default=2, abbreviation="S")
    intellect: int = rw.stat(1, default=2, abbreviation="I")
    charisma: int = rw.stat(1, default=2, abbreviation="C")
    level: int = rw.stat(1)
    armor: int = rw.stat(0)
    resolve_die: int = rw.stat(2, default=6, doc="The size of each resolve die.")

    hp: int = rw.pool(maximum="max_hp", refills="full_rest")
    resolve: int = rw.pool(maximum="max_resolve", refills="full_rest", doc="Dice that can be spent to heal.")
    focus: int = rw.pool(maximum="max_focus", refills=("short_rest", "full_rest"))
    mana: int = rw.pool(maximum="max_mana", refills="full_rest")
    destiny: int = rw.pool(maximum="max_destiny")
    endurance: int = rw.pool(shields="hp", empties="scene_ends", doc="Temporary hit points, lost first.")

    resistance: ByKind = Field(default_factory=dict, description="By kind of damage, d6s taken off it.")
    vulnerability: ByKind = Field(default_factory=dict, description="By kind of damage, d6s added to it.")
    features: tuple[str, ...] = Field(default=(), description="Each adds a die to a feat that it bears on.")
    abilities: tuple[Ability, ...] = ()
    items: tuple[Item, ...] = ()

    def _by_formula(self, name: str) -> int:
        return math.floor(rw.formula(self.settings.formulas.get(name, HOUSE_FORMULAS[name]), self.value_of))

    @rw.derived
    def actions(self) -> int:
        """Full actions in a turn."""
        return self._by_formula("actions")

    @rw.derived
    def reactions(self) -> int:
        """Reactions in a round."""
        return self.actions

    @rw.derived
    def speed(self) -> int:
        """Metres moved for an action, and the bonus to initiative."""
        return self._by_formula("speed")

    @rw.derived
    def melee(self) -> int:
        """Dice for an attack hand to hand."""
        return self._by_formula("melee")

    @rw.derived
    def ranged(self) -> int:
        """Dice for an attack from afar."""
        return self._by_formula("ranged")

    @rw.derived
    def spellcraft(self) -> int:
        """Dice for a magical attack."""
        return self._by_formula("spellcraft")

    @rw.derived
    def defense(self) -> int:
        """Dice against melee and ranged attacks."""
        return self._by_formula("defense")

    @rw.derived
    def save(self) -> int:
        """Dice against magic and conditions."""
        return self._by_formula("save")

    @rw.derived
    def max_hp(self) -> int:
        return self._by_formula("max_hp")

    @rw.derived
    def max_resolve(self) -> int:
        return self._by_formula("max_resolve")

    @rw.derived
    def max_focus(self) -> int:
        return self._by_formula("max_focus")

    @rw.derived
    def max_destiny(self) -> int:
        return self._by_formula("max_destiny")

    @rw.derived
    def max_mana(self) -> int:
        """None, until an ability or item adds some."""
        return 0

    @rw.derived
    def carry(self) -> int:
        """Stones that can be carried."""
        return self.brawn

    @rw.derived
    def load(self) -> float:
        """Stones being carried."""
        return sum(item.weight for item in self.items)

    @rw.derived
    def overloaded(self) -> bool:
        """Whether a condition has brought carry below the load."""
        return self.load > self.carry

    @rw.derived
    def attunement(self) -> int:
        """Magical items that can be attuned."""
        return self.level

    @rw.limit
    def belongings(self) -> None:
        """The load is within carry, and attuned items within attunement, leaving conditions aside."""
        carry, attunement = self.lasting("carry"), self.lasting("attunement")
        attuned = sum(item.attuned for item in self.items)
        rw.require(self.load <= rw.max(carry, 0), f"the items weigh {self.load} stones, and carry is {carry}")
        rw.require(
            attuned <= rw.max(attunement, 0), f"{attuned} items are attuned, and attunement is {attunement}"
        )

    @rw.creation_rule
    def rolled_stats(self) -> None:
        """A set has one d6, and the rest are d4s."""
        above_four = sum(self.base(stat) > 4 for stat in STATS)
        rw.require(above_four <= 1, f"{above_four} stats are above 4, and only the d6 can be")
        for stat in STATS:
            rw.require(self.base(stat) <= 6, f"{stat} is {self.base(stat)}, and no die shows more than 6")

    @classmethod
    def random_fields(cls, random: Random, fixed: Mapping[str, object]) -> Mapping[str, object]:
        return choose_stats(roll_sets(random.getrandbits(63)), order=random.sample(STATS, len(STATS)))

    @property
    def conditions(self) -> dict[str, int]:
        """Each condition, with the level of its source."""
        return {name: effect.points for name, effect in self.effects.items()}

    def with_condition(self, name: str, *modifiers: rw.Modifier, level: int = 1) -> Self:
        """A copy under a condition that comes from a creature or effect of that level."""
        return self.with_effect(name, *modifiers, points=level)

    def pick_up(self, item: Item) -> Self:
        return self.replace(items=(*self.items, item))

    def drop(self, name: str) -> Self:
        dropped = place_of(name, self.items, "item")
        return self.replace(items=self.items[:dropped] + self.items[dropped + 1 :])

    def attune(self, name: str, *, attuned: bool = True) -> Self:
        """A copy with that item attuned or, with `attuned=False`, no longer so."""
        items, place = list(self.items), place_of(name, self.items, "item")
        items[place] = items[place].replace(attuned=attuned)
        return self.replace(items=items)


def place_of(name: str, things: Sequence[rw.Item], what: str) -> int:
    names = [thing.name for thing in things]
    return names.index(rw.match_name(name, names, what))
