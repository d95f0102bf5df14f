"""What choosing the tiles ahead of time costs: in view that is missing, and in tiles."""

from dataclasses import replace

import numpy as np

from beamroom.model.metrics.gathering import MeanOverUsers
from beamroom.model.metrics.metric import FRACTION, FROM_ZERO, Metric

BY_USER = Metric(
    name="user_missed_view",
    title="Missed view",
    meaning="for each user, the share of their true view that had not been sent",
    unit="fraction",
    range=FRACTION,
    higher_is_better=False,
    measure=lambda slot: np.zeros(len(slot.requests)) + slot.viewing.missed_view,
    is_usual=False,
)
MISSED_VIEW = replace(
    BY_USER,
    name="missed_view",
    meaning="the share of a user's true view that [had not been sent](prediction.md), as a mean over users",
    gather=MeanOverUsers,
)
TILES_SENT = Metric(
    name="tiles_sent",
    title="Tiles sent",
    meaning="the tiles that are chosen for a user, as a mean over users",
    range=FROM_ZERO,
    higher_is_better=False,
    measure=lambda slot: slot.tiles_in_view,
    gather=MeanOverUsers,
    is_usual=False,
)
