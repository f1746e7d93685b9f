"""The `rollwright` command. A command's module is imported only when it runs, so that a roll is quick."""

from __future__ import annotations

import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from rollwright import _errors
from rollwright._cli.grammar import parse
from rollwright._cli.options import KEYWORDS
from rollwright._cli.output import warn

# The first class that fits gives the code. A bad command line gives 2, as argparse does.
_EXIT_CODES = {
    _errors.RefusedError: 1,
    _errors.FileError: 3,
    _errors.CharacterError: 3,
    _errors.LimitError: 4,
    _errors.PluginError: 5,
    _errors.RuleError: 5,
    _errors.RollwrightError: 2,
    OSError: 3,
    MemoryError: 4,
}
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit code."""
    if arguments is None:
        # The process is ours, and most of what it makes is classes, which the collector would search in vain.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            options = parse(sys.argv[1:] if arguments is None else arguments)
            module, _, function = options.handler.partition(":")
            code: int | None = getattr(import_module(f"{__name__}.{module}"), function)(options)
        finally:
            _flush()
    except KeyboardInterrupt:
        warn("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        return _BROKEN_PIPE
    except tuple(_EXIT_CODES) as error:
        warn(f"error: {_in_terms_of_options(error)}")
        return next(code for kind, code in _EXIT_CODES.items() if isinstance(error, kind))
    return code or 0


def _in_terms_of_options(error: BaseException) -> str:
    """The library's messages advise keywords, such as `exact=False`."""
    text = "\n".join([str(error) or "out of memory", *getattr(error, "__notes__", ())])
    keywords = "|".join(map(re.escape, KEYWORDS))
    return re.sub(rf"(?<= )({keywords})(?=[\s,.:;]|$)", lambda found: KEYWORDS[found[1]], text)


def _flush() -> None:
    try:
        print(end="", flush=True)
    except OSError:
        # Python flushes again as it exits, and would report the same failure with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
