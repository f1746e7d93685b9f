"""The keys of a character file that are not fields: which rules it follows, and which versions wrote it.

None can clash with a game's fields. Every character class already reserves `ruleset` and `settings`,
and the others are not Python names.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rollwright._characters.record import problems_in
from rollwright._errors import FileError
from rollwright._plugins.ruleset import Ruleset

FORMAT_VERSION = 1

_Version = Annotated[int, Field(ge=1)]


class Header(BaseModel):
    model_config = ConfigDict(frozen=True)

    schema_address: str = Field("", alias="$schema", description="Where an editor finds the JSON Schema.")
    ruleset: str = Field("", description="The ruleset's name.")
    ruleset_version: _Version | None = Field(
        None,
        alias="ruleset-version",
        description="The version that wrote the file. Left out, the installed one.",
    )
    format_version: _Version = Field(FORMAT_VERSION, alias="format-version", description="The file's layout.")
    plugins: list[str] = Field(
        [], alias="ruleset-plugins", description="Installed house-rule plugins to use."
    )
    settings: dict[str, Any] = Field({}, description="The ruleset's settings.")

    def check_ruleset_version(self, ruleset: Ruleset[Any]) -> None:
        if self.ruleset_version and self.ruleset_version > ruleset.version:
            raise FileError(
                f"it is from version {self.ruleset_version} of {ruleset.name}, newer than the installed "
                f"version {ruleset.version}; upgrade the ruleset"
            )


_KEYS = {field.alias or name for name, field in Header.model_fields.items()}


def header_key(spelling: str) -> str | None:
    key = spelling.strip().lower()
    return key if key in _KEYS else None


def split(data: Mapping[str, Any]) -> tuple[Header, dict[str, Any]]:
    """A file's header and its fields."""
    given: dict[str, Any] = {}
    fields: dict[str, Any] = {}
    for spelling, value in data.items():
        key = header_key(spelling)
        if key in given:
            raise FileError(f"{key} is given twice")
        (given if key else fields)[key or spelling] = value
    # The format's version comes first, since a newer format may lay out the rest in any way.
    version = _validated({"format-version": given.get("format-version", FORMAT_VERSION)}).format_version
    if version > FORMAT_VERSION:
        raise FileError(
            f"it has format version {version}, newer than the version {FORMAT_VERSION} that this "
            "Rollwright reads; upgrade Rollwright"
        )
    return _validated(given), fields


def _validated(given: Mapping[str, Any]) -> Header:
    try:
        return Header.model_validate(given)
    except ValidationError as error:
        raise FileError("; ".join(problems_in(error))) from None


def header_of(ruleset: Ruleset[Any]) -> dict[str, Any]:
    optional = {
        "ruleset-plugins": list(ruleset.plugins),
        "settings": ruleset.settings.model_dump(mode="json", by_alias=True, exclude_defaults=True),
    }
    versions = {"ruleset": ruleset.name, "ruleset-version": ruleset.version, "format-version": FORMAT_VERSION}
    return versions | {key: value for key, value in optional.items() if value}
