"""The verbs that really draw every trial, and their results."""

from rollwright._trials.comparing import Comparison, compare
from rollwright._trials.intervals import Estimate
from rollwright._trials.named import NamedArray
from rollwright._trials.sampling import Samples, sample
from rollwright._trials.simulating import Summaries, simulate
from rollwright._trials.summary import Summary

__all__ = [
    "Comparison",
    "Estimate",
    "NamedArray",
    "Samples",
    "Summaries",
    "Summary",
    "compare",
    "sample",
    "simulate",
]
