"""The two spell lists: what each spell costs, what it is cast on, and what it changes while it lasts."""

from dataclasses import dataclass
from typing import Literal

import rollwright as rw

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

COMBAT_ENDS = "combat_ends"


@dataclass(frozen=True)
class Duration:
    seconds: int
    until: tuple[str, ...] = ()


ONE_COMBAT = Duration(15 * MINUTE, until=(COMBAT_ENDS,))
INSTANT = None


@dataclass(frozen=True)
class Spell:
    least: int
    most: int | None
    """None where any number of points can be stacked."""
    on: Literal["caster", "person", "weapon", "object", "magic", "spirit"]
    summary: str
    modifiers: tuple[rw.Modifier, ...] = ()
    lasts: Duration | None = ONE_COMBAT
    harmful: bool = False
    reusable: bool = True

    def fault(self, name: str, points: int) -> tuple[bool, str]:
        """Whether `points` is outside the spell's range, and what to say if so."""
        if self.most is None:
            return points < self.least, f"{name} takes {self.least} or more points, not {points}"
        span = self.least if self.least == self.most else f"{self.least} to {self.most}"
        return (points < self.least) | (
            points > self.most
        ), f"the points of {name} must be {span}, not {points}"


PUTS_OFF = (rw.multiply("attack_percent", "1/2"),)
MADDENS = (rw.multiply("combat_percent", "3/2"), rw.set_to("parries", 0))
ARMORS = (rw.add("armor", "@points"),)
BLUNTS = (
    rw.add("attack_chance", "-5 * @points"),
    rw.floor("attack_chance", 0),
    rw.add("damage_bonus", "-@points"),
)
ARMS_FISTS = (rw.add("brawl", "5 * @points"), rw.add("fist_damage_bonus", "@points"))
DISGUISES = (rw.add("charisma", "@points * (2 * @mask_flatters - 1)"), rw.floor("charisma", 1))
SHARPENS = (rw.add("attack_chance", "5 * @points"), rw.add("damage_bonus", "@points"))
FEEDS_POWER = (rw.add("power", "@absorbed_power"),)
SAPS_POWER = (rw.add("power", "-@points"), rw.floor("power", 1))

BLAZE_DAMAGE = "3d6"

# fmt: off
COMMON_SPELLS = {
    "blaze":        Spell(3, 3, "weapon", "A blade, arrow or bolt deals 3d6 in place of its own dice."),
    "dark":         Spell(1, 1, "object", "Darkness surrounds an object."),
    "detect":       Spell(1, 1, "magic",  "Shows whether magic is present."),
    "demoralize":   Spell(2, 2, "person", "Attack skills are halved.", PUTS_OFF, harmful=True),
    "dispel_magic": Spell(1, 3, "magic",  "Ends spells of fewer points.", lasts=INSTANT),
    "dullard":      Spell(1, 3, "person", "Distracts, confuses or causes a lapse of memory.", harmful=True),
    "enrage":       Spell(1, 1, "person", "Combat skills rise by half, with no parrying.", MADDENS),
    "extinguish":   Spell(2, 2, "object", "A small fire goes out."),
    "harden":       Spell(1, 3, "person", "+1 armor a point.", ARMORS),
    "heal":         Spell(1, 6, "person", "Restores 1 hit point a point.", lasts=INSTANT),
    "hinder":       Spell(1, 3, "weapon", "-5% to hit and -1 damage a point.", BLUNTS, harmful=True),
    "ironhand":     Spell(1, 3, "person", "+5% to hit and +1 damage a point, with fists.", ARMS_FISTS),
    "light":        Spell(1, 1, "object", "Light surrounds an object."),
    "mask":         Spell(1, 3, "person", "Changes charisma by 1 a point.", DISGUISES),
    "mend":         Spell(1, 3, "object", "Repairs 10 damage a point.", lasts=INSTANT),
    "rend":         Spell(1, 3, "person", "1 damage a point, through armor.", lasts=INSTANT, harmful=True),
    "spark":        Spell(1, 1, "object", "A small fire starts."),
    "strike":       Spell(1, 3, "weapon", "+5% to hit and +1 damage a point.", SHARPENS),
    "ward":         Spell(1, 6, "person", "Stops harmful spells of no more points than its own."),
}

DIVINE_SPELLS = {
    "absorption":          Spell(1, 1,    "caster", "Others' spells become the caster's power.", FEEDS_POWER),
    "bind_spirit":         Spell(1, 1,    "spirit", "Binds a beaten spirit for good.", lasts=INSTANT),
    "discorporation":      Spell(1, 1,    "caster", "The caster walks among spirits, out of the body."),
    "dismiss_magic":       Spell(2, 2,    "magic",  "Ends all magic on a person or object.", lasts=INSTANT),
    "divination":          Spell(1, None, "caster", "An hour's ritual, and a question a point."),
    "divine_intervention": Spell(1, None, "caster", "A 10% chance of a miracle a point.", reusable=False),
    "excommunicate":       Spell(1, 1,    "person", "Puts someone out of the cult.", lasts=INSTANT),
    "extension":           Spell(1, 3,    "caster", "The caster's spells last longer."),
    "hinder_spirit":       Spell(1, 4,    "person", "-1 power a point.", SAPS_POWER, harmful=True),
    "multi_spell":         Spell(1, 3,    "caster", "Common spells can be cast together."),
    "silvertongue":        Spell(2, 2,    "person", "All speech is understood.", lasts=Duration(15 * MINUTE)),
    "spirit_block":        Spell(2, 2,    "person", "Spirits keep their distance."),
    "summon_spirit":       Spell(1, 3,    "spirit", "Calls a spirit, and holds it if the caster beats it.",
                                 lasts=Duration(HOUR), reusable=False),
    "teach":               Spell(1, 1,    "caster", "Common spells can be taught.", lasts=Duration(7 * DAY)),
    "vision":              Spell(2, 2,    "caster", "The caster can see from up to 250 feet away."),
}

# By the points of Extension, how long the caster's spells last.
EXTENDED_COMMON = rw.Table({0: 0, 1: HOUR, 2: 6 * HOUR, 3: DAY})
EXTENDED_DIVINE = rw.Table({0: 0, 1: 0,    2: HOUR,     3: 6 * HOUR})
# fmt: on

SPELLS = COMMON_SPELLS | DIVINE_SPELLS

EFFECTS = {
    name: rw.effect(
        *spell.modifiers,
        seconds=spell.lasts.seconds,
        until=spell.lasts.until,
        again="strongest",
        doc=spell.summary,
    )
    for name, spell in SPELLS.items()
    if spell.lasts
}
"""Each spell that lasts is an effect of the same name."""
