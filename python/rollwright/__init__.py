"""Write a rule once in Python; roll it, get its exact odds, or simulate it a billion times."""

from importlib import import_module

_HOMES = {
    "_core": "Generator Limits Roll roll",
    "_errors": "CharacterError FacesError FileError LimitError NotationError PluginError RefusedError "
    "RollwrightError RuleError UnknownNameError UsageError",
    "_odds": "Distribution Odds odds",
    "_trials": "Comparison NamedArray Samples Summaries Summary compare sample simulate",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'rollwright' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"rollwright.{_HOME_OF[name]}"), name)
    return found
