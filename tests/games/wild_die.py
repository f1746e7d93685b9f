"""A trait die beside a wild d6, both exploding. The higher counts, and each 4 over the target is a raise."""

import rollwright as rw

TRAIT_DIE = rw.Table([4, 6, 8, 10, 12], start=1)
RAISE = 4


class Gunslinger(rw.Character):
    shooting: int = rw.stat(1, 5, default=2)
    vigor: int = rw.stat(1, 5, default=1)
    wounds: int = rw.pool(maximum=3, starts=0)

    @rw.action
    def trait_roll(self, roll: rw.Roller, trait: str, modifier: int = 0, target: int = 4) -> dict[str, int]:
        trait_die = roll(f"1d{TRAIT_DIE[self.number(trait)]}!", "trait die")
        wild_die = roll("1d6!", "wild die")
        best = rw.max(trait_die, wild_die)
        fumble = best == 1
        margin = best + modifier - self.wounds - target
        success = (margin >= 0) & rw.not_(fumble)
        return {"success": success, "raises": rw.choose(success, margin // RAISE, 0), "fumble": fumble}

    @rw.action
    def soak(self, roll: rw.Roller, wounds: rw.Amount) -> None:
        """A success and each raise on a vigor roll turn aside one wound."""
        vigor = roll(self.trait_roll("vigor"))
        self.wounds += rw.max(0, wounds - vigor["success"] - vigor["raises"])
