"""What `Samples` and `Summaries` share: results by output name, with the state afterwards on request."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from rollwright._errors import UnknownNameError
from rollwright._names import match_name
from rollwright._plan import Plan

Result = TypeVar("Result")


class ByOutput(Mapping[str, Result]):
    """Iterates over the outputs that the rule returns and those named in `outputs=`."""

    __slots__ = ("_declared", "_known", "_plan", "_results", "seed", "trials")

    def __init__(
        self, results: dict[str, Result], known: Iterable[str], plan: Plan, trials: int, seed: int
    ) -> None:
        self._results, self._declared, self._known = results, tuple(results), tuple(known)
        self._plan, self.trials, self.seed = plan, trials, seed

    @property
    def title(self) -> str:
        return self._plan.title

    @abstractmethod
    def _fetched(self, name: str) -> Result:
        """Runs the same trials again, for an output that was not kept."""

    def __getitem__(self, name: str) -> Result:
        if not isinstance(name, str) or name not in self._results:
            try:
                name = match_name(name, self._known, "output")
            except UnknownNameError as error:
                if "." not in str(name):
                    raise
                raise UnknownNameError(
                    f"{error}\nA value that the rule never writes changes the program, "
                    f"so name it before the run, with outputs=[{name!r}]"
                ) from None
            if name not in self._results:
                self._results[name] = self._fetched(name)
        return self._results[name]

    def __contains__(self, name: object) -> bool:
        return name in self._known

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)
