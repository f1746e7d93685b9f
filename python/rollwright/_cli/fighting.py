"""`duel`: the odds of a fight, many trials of it, or one told blow by blow."""

from __future__ import annotations

from argparse import Namespace

from rollwright._cli.cast import Cast, comma_list
from rollwright._cli.chances import show_odds, show_trials
from rollwright._cli.rolling import narrate
from rollwright._errors import UsageError
from rollwright._fights import battle, duel as duel_of


def duel(options: Namespace) -> None:
    options.cast = cast = Cast(options)
    first, second = ([*map(cast.character, comma_list(side))] for side in (options.first, options.second))
    limit = {} if options.max_rounds is None else {"max_rounds": options.max_rounds}
    if len(first) == len(second) == 1:
        fight = duel_of(first[0], second[0], **limit)
    else:
        fight = battle(first, second, targeting=options.targeting, **limit)
    simulating = options.trials or options.precision
    if options.narrate or options.save or options.faces is not None:
        if options.exact or simulating or options.csv or options.plot or options.output:
            raise UsageError(
                "one narrated fight takes no --exact, --trials, --precision, --output, --csv or --plot"
            )
        return narrate(fight, {}, options)
    if options.exact and simulating:
        raise UsageError("--exact takes no --trials or --precision")
    options.output = options.output or ["winner", "rounds", "hit_limit"]
    (show_odds if options.exact else show_trials)([(fight, {})], options)
