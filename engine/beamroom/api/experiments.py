"""Comparisons and sweeps."""

from beamroom.experiments.folder import load_results as load_results
from beamroom.experiments.running import compare as compare
from beamroom.experiments.running import plot as plot
from beamroom.experiments.running import sweep as sweep
