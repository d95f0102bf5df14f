"""How evenly quality is spread. A user's quality is their utility over their number of tiles."""

import numpy as np

from beamroom.model.metrics.metric import Metric
from beamroom.model.metrics.solved_slot import SolvedSlot
from beamroom.model.objectives.objective import geometric_mean, lowest


def _qualities(slot: SolvedSlot) -> np.ndarray:
    return slot.delivered.quality_mbps[slot.is_asking & slot.delivered.served]


GEOMETRIC_MEAN = Metric(
    name="fair_quality_mbps",
    title="Geometric mean of quality",
    meaning="the geometric mean of the served users' quality, which `fair` maximises",
    unit="Mbps",
    measure=lambda slot: geometric_mean(_qualities(slot)),
    is_usual=False,
)
LOWEST = Metric(
    name="lowest_quality_mbps",
    title="Lowest quality",
    meaning="the lowest quality of a served user in each slot, which `max-min` maximises",
    unit="Mbps",
    measure=lambda slot: lowest(_qualities(slot)),
    is_usual=False,
)
