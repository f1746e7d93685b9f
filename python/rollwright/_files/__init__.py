"""Character files, their JSON Schemas, and rosters."""

from rollwright._files.loading import load
from rollwright._files.roster import load_roster
from rollwright._files.saving import save
from rollwright._files.schema import json_schema

__all__ = ["json_schema", "load", "load_roster", "save"]
