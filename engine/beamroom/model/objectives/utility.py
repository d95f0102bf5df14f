"""The paper's utility (3): the bitrates of the tiles in view, less the cost of their variance."""

from operator import attrgetter

from beamroom.model.objectives.objective import Objective

UTILITY = Objective("utility", metric="utility", value=attrgetter("utility"), utility_weight=1.0, rate_weight=0.0)
