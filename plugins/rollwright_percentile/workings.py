"""What each spell does as it goes off. A spell that is not named here only starts its effect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import rollwright as rw
from rollwright_percentile.combat import Fighter
from rollwright_percentile.gear import Possession
from rollwright_percentile.spells import (
    COMMON_SPELLS,
    EFFECTS,
    EXTENDED_COMMON,
    EXTENDED_DIVINE,
    HOUR,
    SPELLS,
)

BLADES_AND_BOWS = {"1h_cutting_weapons", "2h_cutting_weapons", "thrusting_weapons", "archery", "crossbow"}
DULLARD = rw.Table({1: "distracted", 2: "confused", 3: "forgetful"})


@dataclass(frozen=True)
class Casting:
    """One spell that has been paid for, and has got past any Ward or Absorption."""

    roll: rw.Roller
    name: str
    points: int
    caster: Fighter
    subject: Fighter
    """The target, or else the caster."""
    on: str | None
    flatter: bool
    deserved: bool

    def start_on(self, person: Fighter) -> None:
        """Starts the spell's effect, for as long as the caster's Extension makes it last."""
        table = EXTENDED_COMMON if self.name in COMMON_SPELLS else EXTENDED_DIVINE
        extended = 0 if self.name == "extension" else table[self.caster.effect("extension").points]
        seconds = rw.max(EFFECTS[self.name].seconds or 0, extended)
        person.effect(self.name).start(self.points, seconds=seconds, outlasts_events=extended > 0)

    def require_target(self) -> None:
        rw.require(self.subject != self.caster, f"{self.name} needs another character as its target")

    def thing_of(self, owner: Fighter) -> Possession:
        """The possession that `on` names, or else the weapon."""
        things = {"weapon": owner.weapon} | {
            thing.name: thing for thing in (owner.weapon, *owner.possessions) if thing.name
        }
        return things[rw.match_name(self.on or "weapon", things, "possession")]

    def place(self) -> int:
        """Which of the subject's things `on` names: 0 for the weapon, or a possession counted from 1."""
        things, named = (self.subject.weapon, *self.subject.possessions), self.thing_of(self.subject)
        return [*map(id, things)].index(id(named))

    def magic_present(self) -> list[tuple[rw.EffectSlot, bool]]:
        """Each spell, and whether it is running on the subject or, given `on`, on that possession."""
        effects = [self.subject.effect(name) for name in EFFECTS]
        return [(effect, effect.active & self._reaches(effect.name)) for effect in effects]

    def _reaches(self, name: str) -> bool:
        if self.on is None:
            return True
        if SPELLS[name].on == "object":
            return self.subject.spell_places.get(name, 0) == self.place()
        return SPELLS[name].on == "weapon" and self.place() == 0


def start_effect(spell: Casting) -> rw.Outputs:
    goes_on, places = SPELLS[spell.name].on, spell.subject.spell_places
    if goes_on == "object" and (spell.place() or spell.name in places):
        places[spell.name] = spell.place()
    elif goes_on != "object" and spell.on is not None:
        wielded = goes_on == "weapon" and spell.place() == 0
        rw.require(wielded, f"{spell.name} cannot be cast on {spell.on}")
    spell.start_on(spell.subject)
    return {}


def blaze(spell: Casting) -> rw.Outputs:
    skill = spell.subject.weapon.skill
    rw.require(
        skill in BLADES_AND_BOWS, f"blaze needs a sword, arrow or crossbow, and the weapon is for {skill}"
    )
    return start_effect(spell)


def detect(spell: Casting) -> rw.Outputs:
    subject = spell.subject
    things = [subject.weapon, *subject.possessions] if spell.on is None else [spell.thing_of(subject)]
    spells = [here for effect, here in spell.magic_present() if effect.name != "detect"]
    spell.start_on(spell.caster)
    return {"detected": rw.any_of([*spells, *(thing.magical for thing in things)])}


def dispel_magic(spell: Casting) -> rw.Outputs:
    return end_spells(spell, lambda effect: effect.points < spell.points)


def dullard(spell: Casting) -> rw.Outputs:
    spell.start_on(spell.subject)
    return {"result": DULLARD[spell.points]}


def heal(spell: Casting) -> rw.Outputs:
    before = spell.subject.hp
    spell.subject.hp += spell.points
    return {"healed": spell.subject.hp - before}


def mask(spell: Casting) -> rw.Outputs:
    with rw.when(spell.points >= spell.subject.effect("mask").points):
        spell.subject.mask_flatters = spell.flatter
    return start_effect(spell)


def mend(spell: Casting) -> rw.Outputs:
    thing = spell.thing_of(spell.subject)
    rw.require(rw.not_(thing.animal), "mend repairs objects, not animals")
    repaired = rw.min(10 * spell.points, thing.damage_taken)
    thing.damage_taken -= repaired
    return {"repaired": repaired}


def rend(spell: Casting) -> rw.Outputs:
    spell.subject.hp -= spell.points
    return {"damage": spell.points}


def absorption(spell: Casting) -> rw.Outputs:
    with rw.when(rw.not_(spell.caster.effect("absorption").active)):
        spell.caster.absorbed_power = 0
    return start_effect(spell)


def bind_spirit(spell: Casting) -> rw.Outputs:
    summons, vessel = spell.caster.effect("summon_spirit"), spell.thing_of(spell.caster)
    rw.require(summons.active, "bind_spirit needs a spirit that the caster has summoned and beaten")
    rw.require(rw.not_(vessel.magical), f"{spell.on or 'the weapon'} already holds a spirit")
    vessel.spirit_power = spell.caster.summoned_power
    summons.end()
    return {"familiar": vessel.familiar}


def dismiss_magic(spell: Casting) -> rw.Outputs:
    if spell.on is not None:
        spell.thing_of(spell.subject).spirit_power = 0
    return end_spells(spell, lambda _: True)


def divination(spell: Casting) -> rw.Outputs:
    spell.roll(spell.caster.elapse(seconds=HOUR))
    spell.start_on(spell.caster)
    return {"questions": spell.points}


def divine_intervention(spell: Casting) -> rw.Outputs:
    heard = spell.roll("1d100", "prayer") <= 10 * spell.points
    with rw.when(heard):
        spell.start_on(spell.caster)
    return {"success": heard}


def excommunicate(spell: Casting) -> rw.Outputs:
    spell.require_target()
    with rw.when(spell.deserved):
        spell.subject.cult_rank = "none"
    return {"success": spell.deserved}


def hinder_spirit(spell: Casting) -> rw.Outputs:
    spell.require_target()
    return start_effect(spell)


def summon_spirit(spell: Casting) -> rw.Outputs:
    spell.require_target()
    caster, spirit = spell.caster, spell.subject
    beaten = spell.roll(caster.power_contest(spirit))["success"]
    with rw.when(beaten):
        caster.effect("summon_spirit").end()
        spell.start_on(caster)
        caster.summoned_power = spirit.base("power")
    return {"success": beaten}


def vision(spell: Casting) -> rw.Outputs:
    spell.caster.vision_feet = 0
    return start_effect(spell)


def end_spells(spell: Casting, yields: Callable[[rw.EffectSlot], bool]) -> rw.Outputs:
    ending = [(effect, here & yields(effect)) for effect, here in spell.magic_present()]
    for effect, ends in ending:
        with rw.when(ends):
            effect.end()
    return {"ended": sum(ends for _, ends in ending)}


WORKINGS: Mapping[str, Callable[[Casting], rw.Outputs]] = {
    working.__name__: working
    for working in (
        *(blaze, detect, dispel_magic, dullard, heal, mask, mend, rend),
        *(absorption, bind_spirit, dismiss_magic, divination, divine_intervention),
        *(excommunicate, hinder_spirit, summon_spirit, vision),
    )
}
