"""A tiny game for testing fights, and the same game played in plain Python, die by die."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import rollwright as rw


class Scrapper(rw.Character):
    speed: int = rw.stat(0, 9, default=0)
    armor: int = rw.stat(0, 9, default=0)
    hp: int = rw.pool(maximum=9)
    salves: int = rw.pool()
    weapon: str = "1d2"
    braced = rw.effect(rw.add("armor", 1), rounds=2)

    @rw.action
    def attack(self, roll, target):
        target.hp -= rw.max(roll(self.weapon) - target.armor, 0)

    @rw.action
    def tend(self, roll, target):
        rw.require(self.salves > 0, "no salve is left")
        self.salves -= 1
        target.hp += 2
        target.braced.start()

    def turn_order(self, roll):
        return (self.speed,)


class Roller(Scrapper):
    def turn_order(self, roll):
        return roll("1d2") + self.speed, -self.armor


class Reroller(Scrapper):
    rerolls_tied_order = True

    def turn_order(self, roll):
        return (roll("1d3") + self.speed,)


def medic(roll, turn):
    for ally in turn.allies:
        turn.take(turn.actor.tend(ally), when=ally.hp < 2)


def best_armored(actor, enemy):
    return enemy.armor


@dataclass(eq=False)
class Plain:
    role: str
    sheet: Scrapper
    hp: int
    salves: int
    braced: int

    @property
    def armor(self):
        return self.sheet.base("armor") + (self.braced > 0)


def in_order(fighters, die):
    sheet = fighters[0].sheet
    if isinstance(sheet, Reroller):
        keys, tied = dict.fromkeys(fighters, ()), fighters
        while tied:
            keys |= {each: (*keys[each], die(3) + each.sheet.speed) for each in tied}
            tied = [each for each in fighters if list(keys.values()).count(keys[each]) > 1]
    elif isinstance(sheet, Roller):
        keys = {each: (die(2) + each.sheet.speed, -each.armor) for each in fighters}
    else:
        keys = {each: each.sheet.speed for each in fighters}
    return sorted(fighters, key=keys.get, reverse=True)


def picked(targeting, enemies, die):
    if targeting == "random":
        return enemies[die(len(enemies)) - 1] if len(enemies) > 1 else enemies[0]
    score = {
        "first": lambda enemy: 0,
        "weakest": lambda enemy: -enemy.hp,
        "strongest": lambda enemy: enemy.hp,
        best_armored: lambda enemy: enemy.armor,
    }[targeting]
    return max(enemies, key=score)


def play(die, first, second, *, targeting="first", tactics=None, max_rounds=1000):
    """The winner, the rounds, whether the limit was hit, and everyone's hp."""
    parties = {"first": first, "second": second}
    everyone = [
        Plain(role, each, each.hp, each.salves, each.braced.rounds)
        for role, party in parties.items()
        for each in party
    ]

    def sides_standing():
        return {each.role for each in everyone if each.hp}

    order, rounds = in_order(everyone, die) if len(sides_standing()) == 2 else [], 0
    while len(sides_standing()) == 2 and rounds < max_rounds:
        rounds += 1
        for actor in order:
            if not actor.hp or len(sides_standing()) < 2:
                continue
            target = picked(
                targeting, [each for each in everyone if each.role != actor.role and each.hp], die
            )
            hurt = [each for each in everyone if each.role == actor.role and each.hp < 2]
            if tactics and hurt and actor.salves:
                actor.salves, hurt[0].hp, hurt[0].braced = actor.salves - 1, hurt[0].hp + 2, 2
            else:
                target.hp = max(target.hp - max(die(int(actor.sheet.weapon[2:])) - target.armor, 0), 0)
        for each in everyone:
            each.braced = max(each.braced - 1, 0)
    left = sides_standing()
    return (min(left) if len(left) == 1 else "draw", rounds, len(left) == 2, *(each.hp for each in everyone))


class _OutOfFacesError(Exception):
    pass


def every_way(game):
    """The chance of each result of `game(die)`, by trying every face of every die."""
    chances, pending = Counter(), [((), Fraction(1))]
    while pending:
        faces, chance = pending.pop()

        def die(sides, left=iter(faces)):  # noqa: B008
            if face := next(left, None):
                return face
            raise _OutOfFacesError(sides)

        try:
            chances[game(die)] += chance
        except _OutOfFacesError as wanted:
            [sides] = wanted.args
            pending += [((*faces, face), chance / sides) for face in range(1, sides + 1)]
    return dict(chances)
