"""Proportional fairness: the geometric mean of users' quality."""

from operator import attrgetter

from beamroom.model.objectives.objective import Objective

_METRIC = "fair_quality_mbps"
FAIR = Objective("fair", _METRIC, attrgetter(_METRIC), utility_weight=1.0, rate_weight=0.0, fairness=1.0)
