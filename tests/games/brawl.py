"""A fight in which a battle cry gives +2 might for three rounds."""

import rollwright as rw


class Knight(rw.Character):
    might: int = rw.stat(1, 10, default=3, abbreviation="MGT")
    hp: int = rw.pool(maximum="max_hp")
    fury = rw.effect(rw.add("might", 2), rounds=3)

    @rw.derived
    def max_hp(self) -> int:
        return 10 + 2 * self.might

    @rw.action
    def cry(self, roll: rw.Roller) -> None:
        self.fury.start()

    @rw.action
    def attack(self, roll: rw.Roller, target: "Knight") -> rw.Outputs:
        hit = roll("1d20") + self.might >= 12
        with rw.when(hit):
            damage = roll("1d8") + self.might // 2
            target.hp -= damage
        return {"hit": hit, "damage": rw.choose(hit, damage, 0)}


@rw.scenario
def rout(roll: rw.Roller, knight: Knight, dummy: Knight) -> rw.Outputs:
    roll(knight.cry())
    with rw.repeat(limit=10) as fight:
        roll(knight.attack(dummy))
        roll(knight.elapse(rounds=1))
        fight.until(dummy.hp == 0)
    return {"rounds": fight.round, "felled": fight.finished}


@rw.hookimpl
def rollwright_ruleset() -> rw.Ruleset[Knight]:
    return rw.Ruleset("brawl", version=1, character=Knight)
