"""The JSON Schema of a ruleset's character files, for editors and other tools."""

from __future__ import annotations

from typing import Any

from pydantic import create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from rollwright._characters.character import Character
from rollwright._files.header import FORMAT_VERSION, Header
from rollwright._files.loading import as_ruleset
from rollwright._plugins.ruleset import Ruleset


class _WithShorthands(GenerateJsonSchema):
    """Pydantic describes what a validator gives. A file may hold what it takes: a name for a whole table."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described, model = super().model_schema(schema), schema["cls"]
        validators = model.__pydantic_decorators__.model_validators.values()
        if issubclass(model, Character) or all(each.info.mode == "after" for each in validators):
            return described
        return {"anyOf": [described, {"type": "string"}]}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        described = super().function_before_schema(schema)
        shorthand = {"array": "string", "string": "integer"}.get(str(described.get("type")))
        return {"anyOf": [described, {"type": shorthand}]} if shorthand else described


def json_schema(ruleset: Ruleset[Any] | str) -> dict[str, Any]:
    """The schema of this ruleset's files, with each key in its own spelling or its abbreviation."""
    ruleset = as_ruleset(ruleset)
    # One model over both, so that the character and the settings share their definitions.
    both = create_model("Both", character=(ruleset.character, ...), settings=(type(ruleset.settings), ...))
    joint = both.model_json_schema(schema_generator=_WithShorthands)
    definitions = joint["$defs"]
    character = definitions[joint["properties"]["character"]["$ref"].rpartition("/")[2]]
    fields = character["properties"]
    spellings = ruleset.character.__rulebook__.field_spellings

    header = Header.model_json_schema()["properties"]
    header["ruleset"] = {"const": ruleset.name}
    header["ruleset-version"] = {"type": "integer", "minimum": 1, "maximum": ruleset.version}
    header["format-version"]["maximum"] = FORMAT_VERSION
    header["settings"] = joint["properties"]["settings"]
    abbreviations = {spelling: fields[name] for spelling, name in spellings.items() if name in fields}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **character,
        "title": f"{ruleset.title} character",
        "properties": header | fields | abbreviations,
        "required": ["ruleset", *character.get("required", [])],
        "$defs": {name: part for name, part in definitions.items() if part is not character},
    }
