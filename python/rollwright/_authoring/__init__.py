"""Tools for plugin authors: a scaffold to start from, and a check to finish with."""

from rollwright._authoring.check import Report, check_plugin
from rollwright._authoring.scaffold import scaffold

__all__ = ["Report", "check_plugin", "scaffold"]
