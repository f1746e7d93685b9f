"""Questions about many characters at once: populations, sweeps and the search for the best build."""

from rollwright._studies.optimizing import Build, Optimum, optimize
from rollwright._studies.populations import Population, population
from rollwright._studies.sweeping import Sweep, sweep

__all__ = ["Build", "Optimum", "Population", "Sweep", "optimize", "population", "sweep"]
