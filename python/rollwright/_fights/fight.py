"""Duels and battles: rounds of turns, until one side has nobody standing."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from rollwright._characters.actions import Outputs, scenario
from rollwright._characters.character import Character
from rollwright._errors import UsageError
from rollwright._fights.crowds import rehearsed_field
from rollwright._fights.order import for_each_place, places_in_order, seats_of
from rollwright._fights.rounds import rounds_up_to
from rollwright._fights.tactics import Tactic, checked_function
from rollwright._fights.targeting import Targeting, checked_targeting
from rollwright._fights.turns import Field, Fighter
from rollwright._names import match_name
from rollwright._rules.arrays import pick
from rollwright._rules.flow import Variable, note, require, when
from rollwright._rules.logic import choose, not_
from rollwright._rules.roller import Roller

Tactics: TypeAlias = Tactic | Mapping[str, Tactic | None] | None
_SIDES = ("first", "second")

MOST_IN_A_SKIRMISH = 20
"""With no more fighters than this, a step for each of them is quicker than a lookup."""


@scenario
def duel(
    roll: Roller,
    first: Character,
    second: Character,
    *,
    max_rounds: int | None = None,
    tactics: Tactics = None,
) -> Outputs:
    """Two fighters take turns, in their ruleset's order, until one falls.

    Gives `winner` ("first", "second" or "draw"), `rounds`, `hit_limit`, and for each fighter
    `"first.survived"` and `"first.hp"`. `tactics` is a rule for both, or rules by role.
    """
    return _fight(roll, _enlisted({"first": first, "second": second}, "first", tactics), max_rounds)


@scenario
def battle(
    roll: Roller,
    first: Sequence[Character],
    second: Sequence[Character],
    *,
    targeting: Targeting | Mapping[str, Targeting] = "first",
    tactics: Tactics = None,
    max_rounds: int | None = None,
) -> Outputs:
    """Two parties take turns, in one order across all fighters, until one has nobody standing.

    Gives what `duel` gives, with roles such as `"first.0"`. `targeting` is "first", "weakest",
    "strongest", "random" or a function that scores an enemy. It and `tactics` may be given by role.
    """
    roles: dict[str, Character] = {}
    for side, party in zip(_SIDES, (first, second), strict=True):
        if not party:
            raise UsageError(f"battle: the {side} party has nobody in it")
        roles |= {f"{side}.{place}": fighter for place, fighter in enumerate(party)}
    return _fight(roll, _enlisted(roles, targeting, tactics), max_rounds)


def _enlisted(roles: Mapping[str, Character], targeting: object, tactics: object) -> list[Fighter]:
    games = sorted({fighter.ruleset.name for fighter in roles.values() if fighter.ruleset})
    if len(games) > 1:
        raise UsageError(f"fighters must share a ruleset, and these are from {' and '.join(games)}")
    for fighter in roles.values():
        _check_can_fight(fighter.__class__)
    aims, plans = _by_role(targeting, roles, "first"), _by_role(tactics, roles, None)
    for plan in plans.values():
        if plan is not None:
            checked_function(plan, "tactics", "roll", "turn")
    return [
        Fighter(role, draft, _SIDES.index(_side_of(role)), checked_targeting(aims[role]), plans[role])
        for role, draft in roles.items()
    ]


def _side_of(role: str) -> str:
    return role.partition(".")[0]


def _by_role(given: object, roles: Mapping[str, Character], default: object) -> dict[str, Any]:
    """One thing for everyone, or a mapping in which a fighter's own entry comes before its side's."""
    if not isinstance(given, Mapping):
        return dict.fromkeys(roles, given)
    known = list(dict.fromkeys([*_SIDES, *roles]))
    entries = {match_name(role, known, "role"): entry for role, entry in given.items()}
    return {role: entries.get(role, entries.get(_side_of(role), default)) for role in roles}


def _check_can_fight(kind: type[Character]) -> None:
    values = kind.__rulebook__.value_spellings
    for has, needs, method in (
        ("hp" in values, "an `hp` pool", "is_standing"),
        (hasattr(kind, "attack"), "an `attack(target)` action", "take_turn"),
    ):
        if not has and getattr(kind, method) is getattr(Character, method):
            raise UsageError(f"{kind.__name__} cannot fight: it needs {needs}, or its own `{method}` method")


def _fight(roll: Roller, fighters: Sequence[Fighter], max_rounds: int | None) -> Outputs:
    field, rounds = Field(roll, fighters), Variable(0)

    def fight_out(field: Field, take_turns: Callable[[int], None]) -> None:
        with field.mustered(), rounds_up_to(max_rounds) as loop:
            note(f"Round {loop.round}")
            take_turns(loop.round)
            field.end_round()
            loop.until(not_(field.contested()))
        rounds.value = loop.round

    if max_rounds is not None:
        require(max_rounds >= 0, f"max_rounds must be at least 0, not {max_rounds}")
    with when(field.contested()):
        if len(fighters) == 2:
            # A loop for each order: then a trial runs only its own, with every stat a constant.
            for opener, seat in enumerate(seats_of(roll, field.drafts)):
                if (opens := seat == 1) is not False:
                    with when(opens):
                        fight_out(field, partial(_turn_about, field, opener))
        elif len(fighters) <= MOST_IN_A_SKIRMISH:
            seats = seats_of(roll, field.drafts)
            field.rehearse()
            fight_out(field, partial(_turns_by_seat, field, seats))
        else:
            order = places_in_order(roll, field.drafts)
            many = rehearsed_field(field)
            fight_out(many, partial(_turns_in_order, many, order))
    return _results(field, rounds.value)


def _turn_about(field: Field, opener: int, round: int) -> None:
    field.play(field.listed_at(opener), round, surely=True)
    field.play(field.listed_at(1 - opener), round)


def _turns_by_seat(field: Field, seats: Sequence[int], round: int) -> None:
    for_each_place(len(seats), lambda now: field.play(field.whoever([seat == now for seat in seats]), round))


def _turns_in_order(field: Field, order: Sequence[int], round: int) -> None:
    for_each_place(len(order), lambda now: field.play(field.listed_at(pick(now, [0, *order])), round))


def _results(field: Field, rounds: int) -> Outputs:
    first, second = field.stands(0), field.stands(1)
    winner = choose(first > second, "first", choose(second > first, "second", "draw"))
    results: dict[str, float | str] = {"winner": winner, "rounds": rounds, "hit_limit": first & second}
    for role, draft, *_ in field.fighters:
        results[f"{role}.survived"] = draft.is_standing()
        if hasattr(draft, "hp"):
            results[f"{role}.hp"] = draft.hp
    return results
