"""Feats, saves, attacks and movement, and the reactions that they set off."""

from collections.abc import Callable, Mapping, Sequence

import rollwright as rw
from rollwright_basic.creation import STATS
from rollwright_basic.gear import ATTACKED, DEFENDED_BY, ENEMY_MOVES_AWAY, Ability
from rollwright_basic.health import Survivor
from rollwright_basic.sheet import place_of


class Hero(Survivor):
    """A character of B.A.S.I.C."""

    def _pool(self, roll: rw.Roller, dice: int, label: str) -> int:
        return roll(f"{rw.max(dice, 0)}d{self.settings.feat_die}", label)

    @rw.action
    def feat(
        self,
        roll: rw.Roller,
        stat: str,
        difficulty: int,
        features: int | Sequence[str] = 0,
        bonus_dice: int = 0,
    ) -> rw.Outputs:
        """Rolls the stat's dice, one more for each relevant feature (a count, or names), and bonus dice."""
        stat = self.name_among(stat, STATS)
        if isinstance(features, Sequence):
            names = [features] if isinstance(features, str) else features
            features = len({rw.match_name(name, self.features, "feature") for name in names})
        rw.require(features >= 0, f"features must be at least 0, not {features}")
        total = self._pool(roll, self.number(stat) + features + bonus_dice, stat)
        return {"total": total, "success": total >= difficulty}

    @rw.action
    def roll_initiative(self, roll: rw.Roller) -> Mapping[str, int]:
        """d20 + speed."""
        return {"total": roll("1d20", "initiative") + self.speed}

    @rw.action
    def end_condition(
        self, roll: rw.Roller, level: int | None = None, condition: str | None = None
    ) -> rw.Outputs:
        """A save against 5 + the source's level. A named `condition` has its level, and can end."""
        suffered = (
            None if condition is None else self.effect(rw.match_name(condition, self.effects, "condition"))
        )
        if level is None:
            if suffered is None:
                raise rw.UsageError("end_condition needs a level, or the name of a condition")
            level = suffered.points
        rw.require(level >= 0, f"level must be at least 0, not {level}")
        rw.require(self.phase != "waiting", "a save against a condition has to wait for one's own turn")
        success = self._pool(roll, self.save, "save") >= 5 + level
        if suffered is not None:
            with rw.when(success):
                suffered.end()
        return {"success": success}

    @rw.action
    def attack(
        self, roll: rw.Roller, target: "Hero", using: str = "melee", unaware: bool = False
    ) -> rw.Outputs:
        """Melee, ranged or spellcraft against defense or save. An `unaware` target rolls nothing."""
        roll(self.act("full"))
        return self._attack(roll, target, rw.match_name(using, DEFENDED_BY, "attack"), unaware)

    def _attack(self, roll: rw.Roller, target: "Hero", using: str, unaware: bool = False) -> rw.Outputs:
        hit, damage = rw.Variable(False), rw.Variable(0)

        def strike() -> None:
            hit.value, damage.value = self._strike(roll, target, using, unaware)

        self._provoke(roll, target, ATTACKED, strike, noticed=rw.not_(unaware))
        return {"hit": hit.value, "damage": damage.value}

    def _strike(self, roll: rw.Roller, target: "Hero", using: str, unaware: bool = False) -> tuple[bool, int]:
        offence = self._pool(roll, self.number(using), using)
        guard = DEFENDED_BY[using]
        excess = offence - target._pool(roll, rw.choose(unaware, 0, target.number(guard)), guard)
        kind = "magical" if using == "spellcraft" else "physical"
        return excess > 0, roll(target.take_damage(rw.max(excess, 0), kind))["damage"]

    @rw.action
    def move(self, roll: rw.Roller, actions: rw.Amount = 1, away_from: "Hero | None" = None) -> rw.Outputs:
        """Moves `speed` metres for each action. An adjacent enemy that is left behind may react."""
        roll(self.act("full", actions))
        metres = rw.Variable(0)

        def go() -> None:
            metres.value = actions * rw.max(self.speed, 0)

        if away_from is None:
            go()
        else:
            self._provoke(roll, away_from, ENEMY_MOVES_AWAY, go, noticed=actions > 0)
        return {"metres": metres.value}

    def _provoke(
        self, roll: rw.Roller, other: "Hero", trigger: str, deed: Callable[[], None], *, noticed: bool
    ) -> None:
        """Interrupts; then the deed, unless one has cancelled it or felled its doer; then reflexes."""
        stopped = rw.Variable(False)
        for ability in other._reactions_to(trigger, "interrupt"):
            with rw.when(noticed & rw.not_(stopped.value) & other._can_react(ability)):
                stopped.value = other._react(roll, ability, self) | rw.not_(self.is_standing())
        with rw.when(rw.not_(stopped.value)):
            deed()
            for ability in other._reactions_to(trigger, "reflex"):
                with rw.when(noticed & other._can_react(ability)):
                    other._react(roll, ability, self)

    def _reactions_to(self, trigger: str, timing: str) -> list[Ability]:
        return [
            ability
            for ability in self.abilities
            if ability.timing == timing and rw.fold_name(ability.trigger or "") == rw.fold_name(trigger)
        ]

    def _can_react(self, ability: Ability) -> bool:
        affordable = rw.allowed(self.spend(ability.focus, ability.mana, ability.destiny))
        return ability.active & self.is_standing() & (self.reactions_left > 0) & affordable

    def _react(self, roll: rw.Roller, ability: Ability, provoker: "Hero") -> bool:
        """Whether the reaction cancels its trigger. It provokes no reaction in return."""
        self._begin(roll, ability)
        hit = True if ability.attack is None else self._strike(roll, provoker, ability.attack)[0]
        return ability.cancels & hit

    def _begin(self, roll: rw.Roller, ability: Ability) -> None:
        rw.note(f"{self} uses {ability.name or 'an ability'}")
        roll(self.act(ability.timing))
        roll(self.spend(ability.focus, ability.mana, ability.destiny))
        roll(self.gain_endurance(ability.endurance))

    @rw.action
    def use_ability(self, roll: rw.Roller, name: str, target: "Hero | None" = None) -> rw.Outputs:
        """Pays an ability's time and cost, and does what it says. A reaction's trigger is the GM's call."""
        ability = self.abilities[place_of(name, self.abilities, "ability")]
        rw.require(ability.active, f"{ability.name} is not ready")
        if ability.attack is not None and target is None:
            raise rw.UsageError(f"{ability.name} makes an attack, so it needs a target")
        if ability.trigger is not None:
            return {"cancelled": self._react(roll, ability, self if target is None else target)}
        self._begin(roll, ability)
        return {} if target is None or ability.attack is None else self._attack(roll, target, ability.attack)

    def turn_order(self, roll: rw.Roller) -> tuple[int, ...]:
        return roll(self.roll_initiative())["total"], self.speed

    def take_turn(self, roll: rw.Roller, target: "Hero") -> None:
        """One melee attack for each action, while both are standing."""
        with rw.repeat(rw.max(self.actions, 0)) as turn:
            self._attack(roll, target, "melee")
            turn.until(rw.not_(self.is_standing() & target.is_standing()))
