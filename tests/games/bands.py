"""2d6 plus a stat, read as a miss, a partial success or a full one."""

import rollwright as rw

BANDS = rw.Table({(None, 6): "miss", (7, 9): "partial", (10, None): "full"})


class Drifter(rw.Character):
    nerve: int = rw.stat(-1, 3, default=0, abbreviation="NRV")
    wits: int = rw.stat(-1, 3, default=1)
    experience: int = rw.pool()

    @rw.action
    def move(self, roll: rw.Roller, stat: str, forward: int = 0) -> rw.Outputs:
        total = roll("2d6") + self.number(stat) + forward
        band = BANDS[total]
        with rw.when(band == "miss"):
            self.experience += 1
        return {"band": band, "total": total}
