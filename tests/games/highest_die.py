"""A pool of d6s read by its highest die. Two sixes are a critical; with no dice, take the lower of two."""

import rollwright as rw

RESULTS = rw.Table({(1, 3): "failure", (4, 5): "partial", 6: "success"})


class Burglar(rw.Character):
    prowl: int = rw.stat(0, 4, default=1)
    grit: int = rw.pool(maximum=9)

    @rw.action
    def attempt(self, roll: rw.Roller, push: bool = False) -> rw.Outputs:
        with rw.when(push):
            rw.require(self.grit >= 2, f"pushing takes 2 grit, and {self.grit} is left")
            self.grit -= 2
        size = self.prowl + push
        dice = roll.pool(f"{rw.choose(size > 0, size, 2)}d6")
        best = rw.choose(size > 0, dice.highest(), dice.lowest())
        critical = (size > 0) & (dice.count(6) >= 2)
        return {"result": rw.choose(critical, "critical", RESULTS[best])}
