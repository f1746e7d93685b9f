"""Three d20s, each to be rolled at or under a stat. A skill's points are spent to cover the misses."""

import rollwright as rw

CHECKS = {
    "climbing": ("courage", "agility", "strength"),
    "willpower": ("courage", "courage", "strength"),
}
QUALITY = rw.Table({(0, 3): 1, (4, 6): 2, (7, 9): 3, (10, 12): 4, (13, 15): 5, (16, None): 6})


class Wanderer(rw.Character):
    courage: int = rw.stat(1, 20, default=12)
    agility: int = rw.stat(1, 20, default=12)
    strength: int = rw.stat(1, 20, default=12)
    climbing: int = rw.stat(0, 20, default=4)
    willpower: int = rw.stat(0, 20, default=4)

    @rw.action
    def check(self, roll: rw.Roller, skill: str, modifier: int = 0) -> rw.Outputs:
        """Two 1s always succeed and two 20s always fail. The points left over set the quality."""
        skill = self.name_among(skill, CHECKS)
        limits = [self.number(stat) + modifier for stat in CHECKS[skill]]
        rw.require(rw.min(limits) >= 1, "a check against a stat of 0 or less cannot be tried")
        dice = [roll("1d20", stat) for stat in CHECKS[skill]]
        left = self.number(skill) - sum(
            rw.max(0, die - limit) for die, limit in zip(dice, limits, strict=True)
        )
        critical = sum(die == 1 for die in dice) >= 2
        botch = sum(die == 20 for die in dice) >= 2
        success = critical | ((left >= 0) & rw.not_(botch))
        return {"success": success, "quality": rw.choose(success, QUALITY[left], 0), "botch": botch}
