"""Exact odds: the `odds` verb and what it returns."""

from rollwright._odds.distribution import Distribution
from rollwright._odds.verb import Odds, odds

__all__ = ["Distribution", "Odds", "odds"]
