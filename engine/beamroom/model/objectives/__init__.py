"""The objectives, by name. To add one, declare an `Objective` in a file of its own, and list it in OBJECTIVES."""

from beamroom.model.objectives.fair import FAIR
from beamroom.model.objectives.max_min import MAX_MIN
from beamroom.model.objectives.objective import BLEND, Figures, Objective, served_first
from beamroom.model.objectives.sum_rate import SUM_RATE
from beamroom.model.objectives.utility import UTILITY

OBJECTIVES = {objective.name: objective for objective in (UTILITY, SUM_RATE, FAIR, MAX_MIN)}

__all__ = ["BLEND", "FAIR", "MAX_MIN", "OBJECTIVES", "SUM_RATE", "UTILITY", "Figures", "Objective", "served_first"]
