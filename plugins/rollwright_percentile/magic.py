"""Gaining spells, paying for them, and getting them past a target's defences."""

from collections.abc import Mapping, Sequence

import rollwright as rw
from rollwright_percentile.combat import Fighter
from rollwright_percentile.spells import COMMON_SPELLS, DIVINE_SPELLS, SPELLS
from rollwright_percentile.workings import WORKINGS, Casting, start_effect

VISION_RANGE = 250
IF_STOPPED: rw.Outputs = {"success": False, "result": "unaffected"}
"""The outputs of a spell that Ward or Absorption stops. Its numbers are 0."""


class Adventurer(Fighter):
    """A character of the percentile game."""

    switched_view = rw.effect(rounds=1, doc="Vision's viewpoint has moved this round.")

    @rw.derived
    def viewpoint_feet(self) -> int:
        """How far away the character is seeing from, by Vision."""
        return rw.choose(self.effect("vision").active, self.vision_feet, 0)

    @rw.action
    def cast(
        self,
        roll: rw.Roller,
        spell: str,
        points: int | None = None,
        target: "Adventurer | None" = None,
        *,
        on: str | None = None,
        flatter: bool = False,
        deserved: bool = True,
    ) -> rw.Outputs:
        """Casts a spell, by default on oneself and with all the points known or held.

        `on` names a possession. `flatter` makes Mask raise charisma. `deserved` is the GM's verdict
        on an excommunication.
        """
        name, subject = rw.match_name(spell, SPELLS, "spell"), self if target is None else target
        rw.require(
            target is None or SPELLS[name].on != "caster", f"{name} is cast on oneself, with no target"
        )
        points = self._pay_common(name, points) if name in COMMON_SPELLS else self._pay_divine(name, points)

        lands = True if target is None else target._lets_through(name, points)
        with rw.when(lands):
            casting = Casting(roll, name, points, self, subject, on, flatter, deserved)
            results = {"success": True, **WORKINGS.get(name, start_effect)(casting)}
        return {key: rw.choose(lands, value, IF_STOPPED.get(key, 0)) for key, value in results.items()}

    def _level_within_reach(self, name: str, points: int | None) -> int:
        known = self.common_spells.get(name, 0)
        points = known if points is None else points
        rw.require(known > 0, f"{name} is not among the character's common spells")
        require_range(name, points)
        rw.require(points <= known, f"{name} is known only to {known} points, not {points}")
        return points

    def _pay_common(self, name: str, points: int | None) -> int:
        points = self._level_within_reach(name, points)
        rw.require(
            points <= self.magic_points, f"{name} costs {points} magic points, of {self.magic_points} left"
        )
        self.magic_points -= points
        return points

    def _pay_divine(self, name: str, points: int | None) -> int:
        spell, held = DIVINE_SPELLS[name], self.divine_spells.get(name, 0)
        if points is None:
            points = held if spell.most is None else rw.min(held, spell.most)
        self._require_cult()
        rw.require(held > 0, f"{name} is not held; it takes a sacrifice of power")
        require_range(name, points)
        rw.require(points <= held, f"only {held} points of {name} are held, not {points}")
        with rw.when(rw.not_((self.cult_rank == "priest") & spell.reusable)):
            self.divine_spells[name] -= points
        return points

    def _require_cult(self) -> None:
        rw.require(self.cult_rank != "none", "divine magic is for an initiate, lord or priest")

    def _lets_through(self, name: str, points: int) -> bool:
        """Another's spell meets Absorption, and then Ward."""
        spell = SPELLS[name]
        absorbed = self.effect("absorption").active & (spell.on == "person")
        with rw.when(absorbed):
            rw.note(f"{self} absorbs {name}")
            self.absorbed_power += points
        warded = rw.not_(absorbed) & spell.harmful & (points <= self.effect("ward").points)
        with rw.when(warded):
            rw.note(f"{self} wards off {name}")
        return rw.not_(absorbed | warded)

    @rw.action
    def cast_together(
        self,
        roll: rw.Roller,
        spells: Mapping[str, int],
        target: "Adventurer | None" = None,
        on_self: Sequence[str] = (),
    ) -> rw.Outputs:
        """Under Multi-spell, casts common spells (name: points) at once. Those `on_self` skip the target."""
        multi_spell = self.effect("multi_spell")
        rw.require(multi_spell.active, "casting spells together needs multi_spell to be running")
        most = multi_spell.points + 1
        rw.require(len(spells) <= most, f"this multi_spell combines {most} spells, not {len(spells)}")
        own = [rw.match_name(spell, spells, "spell of this casting") for spell in on_self]
        outputs: dict[str, float | str] = {}
        for spell, points in spells.items():
            name = rw.match_name(spell, COMMON_SPELLS, "common spell")
            results = roll(self.cast(name, points, None if spell in own else target))
            outputs |= {f"{name}_{key}": value for key, value in results.items()}
        return outputs

    @rw.action
    def sacrifice(self, roll: rw.Roller, spell: str, points: int | None = None) -> None:
        """Gives up power for good, to gain a divine spell or add to one."""
        name = rw.match_name(spell, DIVINE_SPELLS, "divine spell")
        points = DIVINE_SPELLS[name].least if points is None else points
        self._require_cult()
        require_range(name, points)
        rw.require(points < self.base("power"), f"a sacrifice of {points} would leave no power")
        self.power -= points
        self.divine_spells[name] += points

    @rw.action
    def teach_spell(
        self, roll: rw.Roller, spell: str, target: "Adventurer", points: int | None = None
    ) -> None:
        """Under Teach, passes on a common spell, up to the level known."""
        name = rw.match_name(spell, COMMON_SPELLS, "common spell")
        rw.require(self.effect("teach").active, "teaching a spell needs teach to be running")
        points = self._level_within_reach(name, points)
        target.common_spells[name] = rw.max(target.common_spells[name], points)

    @rw.action
    def switch_view(self, roll: rw.Roller, feet: rw.Amount = 0) -> None:
        """Under Vision, looks from that far away, or with 0 from one's own eyes. Once a round."""
        rw.require(self.effect("vision").active, "switching the view needs vision to be running")
        rw.require(feet <= VISION_RANGE, f"vision reaches {VISION_RANGE} feet, not {feet}")
        rw.require(rw.not_(self.switched_view.active), "the view has already been switched this round")
        self.vision_feet = feet
        self.switched_view.start()


def require_range(name: str, points: int) -> None:
    outside, message = SPELLS[name].fault(name, points)
    rw.require(rw.not_(outside), message)
