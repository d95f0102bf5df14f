"""The bitrate of one tile in view."""

from dataclasses import replace
from functools import partial

import numpy as np

from beamroom.model.metrics.gathering import LowestUser, MeanOverUsers
from beamroom.model.metrics.metric import FRACTION, FROM_ZERO, Metric
from beamroom.model.metrics.percentiles import FIFTH, Quantile
from beamroom.model.metrics.solved_slot import SolvedSlot

_ROUNDING = 1e-9  # a mean of tiles that are all at the target may fall this fraction short of it


def _ranked_spread_mbps(slot: SolvedSlot) -> np.ndarray:
    """The standard deviation of each user's planned bitrates, with the users in order of bitrate."""
    tiles = np.maximum(slot.tiles_in_view, 1)
    mean = slot.planned_mbps.sum(1) / tiles
    squares = (slot.planned_mbps - mean[:, None]) ** 2 * slot.requests
    return np.sqrt(squares.sum(1) / tiles)[slot.best_first]


def _share_at_target(slot: SolvedSlot) -> float:
    """The fraction of users at the target. One who asks for nothing has all that they need."""
    reaches = slot.delivered.bitrate_mbps >= slot.target_mbps * (1 - _ROUNDING)
    return np.count_nonzero(reaches | ~slot.is_asking) / len(reaches)


_ONE_TILE = Metric(
    name="user_bitrate_mbps",
    title="Bitrate of one tile",
    meaning="for each user, the bitrate of a tile in view",
    unit="Mbps",
    range=FROM_ZERO,
    capped_by="top_tile_mbps",
    measure=lambda slot: slot.delivered.bitrate_mbps,
    is_usual=False,
)
BY_USER = replace(_ONE_TILE, user_row="user_{user}_mbps")
MEAN = replace(
    _ONE_TILE,
    name="bitrate_mbps",
    meaning="the bitrate of a tile in view, as a mean over users",
    gather=MeanOverUsers,
)
WORST = replace(
    _ONE_TILE,
    name="worst_user_mbps",
    title="Worst user, one tile",
    meaning="the bitrate of a tile in view, for the user with the lowest mean",
    gather=LowestUser,
    lowest_of=BY_USER.name,
    is_usual=True,
)
FIFTH_PERCENTILE = replace(
    _ONE_TILE,
    name="p5_bitrate_mbps",
    title="5th percentile, one tile",
    meaning="the 5th percentile of a tile's bitrate, over users and slots (not a mean)",
    measure=lambda slot: slot.delivered.bitrate_mbps[slot.is_asking],
    gather=partial(Quantile, FIFTH),
)
RANKED = replace(
    _ONE_TILE,
    name="ranked_bitrate_mbps",
    meaning="the bitrate of a tile in view, with each slot's users in order from the highest",
    measure=lambda slot: slot.delivered.bitrate_mbps[slot.best_first],
)
RANKED_SPREAD = replace(
    _ONE_TILE,
    name="ranked_spread_mbps",
    title="Deviation among tiles",
    meaning="the deviation among a user's tiles, with each slot's users in order from the highest bitrate",
    measure=_ranked_spread_mbps,
)
TIME_AT_TARGET = Metric(
    name="time_at_target",
    title="Time at the target for a tile",
    meaning="the users whose tiles reach `target_mbps`",
    unit="fraction",
    range=FRACTION,
    measure=_share_at_target,
    is_usual=False,
    axis_label="Time at {target_mbps:g} Mbps a tile or more (fraction)",
)
