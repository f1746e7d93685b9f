"""Every error that Rollwright raises on purpose."""


class RollwrightError(Exception):
    """The base of all our errors."""

    span: tuple[int, int] | None = None
    """For an error in notation, the characters at fault."""


class NotationError(RollwrightError, ValueError):
    """Text that is not dice notation, or has more than one reading."""


class LimitError(RollwrightError):
    """Something too large: past a limit, a budget of work or 64 bits."""


class RefusedError(RollwrightError):
    """An action that is not allowed now, or a step that cannot be taken, such as dividing by zero."""


class FacesError(RollwrightError, ValueError):
    """Given faces that are too few, too many or impossible."""


class UsageError(RollwrightError, ValueError):
    """A bad option or argument."""


class UnknownNameError(UsageError, KeyError):
    """A name that matches nothing. The message suggests the nearest."""

    given: object = None
    choices: tuple[str, ...] = ()

    # KeyError would put the whole message in quotes.
    __str__ = Exception.__str__


class CharacterError(RollwrightError, ValueError):
    """A character that cannot exist. `problems` lists every cause."""

    @property
    def problems(self) -> list[str]:
        return list(self.args)

    def __str__(self) -> str:
        if len(self.args) == 1:
            return str(self.args[0])
        return f"{len(self.args)} problems:" + "".join(f"\n- {problem}" for problem in self.args)


class RuleError(RollwrightError):
    """A mistake in how a rule is written."""


class PluginError(RollwrightError):
    """A plugin that is missing, broken or at odds with another."""


class FileError(RollwrightError):
    """A character file or roster that cannot be read or written."""
