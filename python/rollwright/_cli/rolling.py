"""`roll`, and the narrated `duel`. Rolling notation imports nothing but the core."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from rollwright import _core
from rollwright._cli.output import say, say_json
from rollwright._cli.subject import subject_of
from rollwright._errors import UsageError


def roll(options: Namespace) -> None:
    subject, keywords = subject_of(options.words, options)
    if options.times == 1:
        return narrate(subject, keywords, options)
    if options.faces is not None or options.save:
        raise UsageError("--faces and --save are for one roll, so they cannot go with --times")
    seed = _core.resolve_seed(options.seed)
    seeds = _core.Generator(seed)
    rolls = (_core.roll(subject, seed=seeds, **keywords) for _ in range(options.times))
    if options.json:
        return say_json({"seed": seed, "rolls": [rolled.to_dict() for rolled in rolls]})
    for rolled in rolls:
        say(rolled)
    say(f"seed {seed}")


def narrate(subject: Any, keywords: dict[str, Any], options: Namespace) -> None:
    if options.save and isinstance(subject, str):
        raise UsageError("--save is for an action, as in: hero.toml attack --target ogre.toml --save")
    if options.save and (options.set or options.plugin):
        raise UsageError(
            "--save would write --set and --plugin into the files; put them there yourself first"
        )
    rolled = _core.roll(subject, seed=options.seed, faces=options.faces, **keywords)
    saved = [str(path) for path in options.cast.save(subject, rolled.after)] if options.save else []
    if options.json:
        return say_json(rolled.to_dict() | ({"saved": saved} if options.save else {}))
    say(rolled)
    if rolled.seed is not None and rolled.faces:
        say(f"seed {rolled.seed}")
    if options.save:
        say(f"saved {', '.join(saved)}" if saved else "nothing changed, so nothing was saved")
