"""How well the audience is served: utility, outage, loss and saturation."""

import numpy as np

from beamroom.model.metrics.gathering import LongestStreak, Mean
from beamroom.model.metrics.metric import FRACTION, FROM_ZERO, Metric
from beamroom.model.metrics.solved_slot import SolvedSlot

_LOSS_DECIMALS = 12  # a smaller loss is only rounding, and is reported as none


class _MeanLoss(Mean):
    def figure(self) -> float:
        return round(float(self.mean()), _LOSS_DECIMALS)


def _share_lost(slot: SolvedSlot) -> float:
    planned_mbps = slot.planned_mbps.sum()
    if not planned_mbps:
        return 0.0
    delivered_mbps = slot.delivered.bitrate_mbps @ slot.tiles_in_view
    return max(1 - delivered_mbps / planned_mbps, 0.0)


def _in_outage(slot: SolvedSlot) -> np.ndarray:
    """Which users are not served, or get none of the tiles that they ask for."""
    gets_nothing = slot.is_asking & (slot.delivered.bitrate_mbps == 0)
    return ~slot.delivered.served | gets_nothing


UTILITY = Metric(
    name="utility",
    title="Utility",
    meaning="the paper's utility, as delivered",
    measure=lambda slot: slot.delivered.utility,
)
SERVED = Metric(
    name="served",
    title="Users served",
    meaning="the users served",
    unit="fraction",
    range=FRACTION,
    measure=lambda slot: np.count_nonzero(slot.delivered.served) / len(slot.delivered.served),
)
LONGEST_OUTAGE = Metric(
    name="longest_outage_slots",
    title="Longest outage",
    meaning="the longest outage of any one user (not a mean)",
    unit="slots",
    range=FROM_ZERO,
    capped_by="slots",
    higher_is_better=False,
    measure=_in_outage,
    gather=LongestStreak,
    is_usual=False,
)
LOST = Metric(
    name="lost",
    title="Bits lost to CSI error",
    meaning="the planned bits that miss their window",
    unit="fraction",
    range=FRACTION,
    higher_is_better=False,
    measure=_share_lost,
    gather=_MeanLoss,
    is_usual=False,
)
SATURATED = Metric(
    name="saturated",
    title="Saturated slots",
    meaning="the slots with every tile at the top bitrate",
    unit="fraction",
    range=FRACTION,
    measure=lambda slot: slot.delivered.saturated,
    is_usual=False,
)
