"""Matching names as people type them."""

from collections.abc import Iterable, Mapping

from rollwright._errors import UnknownNameError

_MOST_LISTED = 12


def fold_name(text: str) -> str:
    """The form in which two spellings of one name are equal."""
    return "".join(text.split()).replace("_", "").replace("-", "").casefold()


def match_name(text: str, names: Iterable[str] | Mapping[str, object], what: str = "name") -> str:
    """The one of `names` that `text` spells, whatever its letter case and spacing."""
    return resolve_name(text, {name: name for name in names}, what)


def resolve_name(text: str, spellings: Mapping[str, str], what: str) -> str:
    """Like `match_name`, where several spellings, such as abbreviations, stand for one name."""
    if isinstance(text, str):
        if text in spellings:
            return spellings[text]
        folded = fold_name(text)
        for spelling, name in spellings.items():
            if fold_name(spelling) == folded:
                return name
    raise unknown_name(text, spellings.values(), what)


def unknown_name(text: object, names: Iterable[str], what: str) -> UnknownNameError:
    import difflib

    known = {fold_name(name): name for name in names}
    nearest = difflib.get_close_matches(fold_name(str(text))[:100], known, n=1)
    if nearest:
        hint = f"; did you mean {known[nearest[0]]!r}?"
    elif known:
        listed = list(known.values())
        hint = "; choose from " + ", ".join(listed[:_MOST_LISTED] + ["…"] * (len(listed) > _MOST_LISTED))
    else:
        hint = "; there are none"
    error = UnknownNameError(f"unknown {what} {text!r:.100}{hint}")
    error.given, error.choices = text, tuple(known.values())
    return error
