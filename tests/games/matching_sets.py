"""A pool of d10s read by its matching sets: a set's width is its number of dice, its height their face."""

import rollwright as rw

FACES = range(1, 11)
MOST_DICE = 10
LOCATION = rw.Table({(1, 2): "leg", (3, 6): "arm", (7, 9): "torso", 10: "head"})


class Agent(rw.Character):
    body: int = rw.stat(1, 5, default=2)
    brawl: int = rw.stat(0, 6, default=2)
    hp: int = rw.pool(maximum=10)

    def throw(self, roll: rw.Roller, penalty: int = 0) -> rw.Dice:
        return roll.pool(f"{rw.clamp(self.body + self.brawl - penalty, 0, MOST_DICE)}d10")

    @rw.action
    def attack(self, roll: rw.Roller, target: "Agent") -> rw.Outputs:
        """The widest set hits: its width is the damage, and its height says where."""
        dice = self.throw(roll)
        hit = dice.largest_set >= 2
        width = rw.choose(hit, dice.largest_set, 0)
        target.hp -= width
        return {"width": width, "location": rw.choose(hit, LOCATION[dice.largest_set_face], "none")}

    @rw.action
    def feat(self, roll: rw.Roller, difficulty: int = 1) -> rw.Outputs:
        """Any set will do that is as high as the difficulty."""
        dice = self.throw(roll)
        height = rw.max(rw.choose(dice.count(face) >= 2, face, 0) for face in FACES)
        return {"height": height, "success": height >= rw.max(difficulty, 1)}

    @rw.action
    def two_things(self, roll: rw.Roller) -> rw.Outputs:
        """Doing two things at once costs a die and takes two sets."""
        dice = self.throw(roll, penalty=1)
        sets = sum(dice.count(face) >= 2 for face in FACES)
        return {"sets": sets, "success": sets >= 2}
