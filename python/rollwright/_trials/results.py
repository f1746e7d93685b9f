"""What `Samples` and `Summaries` share: results by output name, with the state afterwards on request."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, ValuesView
from typing import TypeVar

from rollwright._errors import UnknownNameError
from rollwright._names import match_name
from rollwright._plan import Plan

Result = TypeVar("Result")


class ByOutput(Mapping[str, Result]):
    """Iterates over the outputs that the rule returns and those named in `outputs=`."""

    __slots__ = ("_declared", "_known", "_others", "_plan", "seed", "trials")

    def __init__(
        self, declared: dict[str, Result], known: Collection[str], plan: Plan, trials: int, seed: int
    ) -> None:
        self._declared, self._known, self._plan = declared, known, plan
        self._others: dict[str, Result] = {}
        self.trials, self.seed = trials, seed

    @property
    def title(self) -> str:
        return self._plan.title

    @abstractmethod
    def _fetched(self, name: str) -> Result:
        """Runs the same trials again, for an output that was not kept."""

    def __getitem__(self, name: str) -> Result:
        if isinstance(name, str) and name in self._declared:
            return self._declared[name]
        try:
            name = match_name(name, self._known, "output")
        except UnknownNameError as error:
            if "." not in str(name):
                raise
            raise UnknownNameError(
                f"{error}\nA value that the rule never writes changes the program, "
                f"so name it before the run, with outputs=[{name!r}]"
            ) from None
        if name not in self._declared and name not in self._others:
            self._others[name] = self._fetched(name)
        return (self._declared if name in self._declared else self._others)[name]

    def values(self) -> ValuesView[Result]:
        return self._declared.values()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._known

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)
