"""The lowest quality of any user. What is then left goes to utility."""

import math
from operator import attrgetter

from beamroom.model.objectives.objective import Objective

_METRIC = "lowest_quality_mbps"
MAX_MIN = Objective("max-min", _METRIC, attrgetter(_METRIC), utility_weight=1.0, rate_weight=0.0, fairness=math.inf)
