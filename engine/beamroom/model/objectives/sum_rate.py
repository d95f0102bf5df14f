"""Sum-rate, the first term of (39): it counts a common bit once for each viewer of its tile."""

from operator import attrgetter

from beamroom.model.objectives.objective import Objective

SUM_RATE = Objective("sum-rate", metric="sum_rate", value=attrgetter("sum_rate"), utility_weight=0.0, rate_weight=1.0)
