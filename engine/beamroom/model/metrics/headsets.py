"""What reaches a headset: all of a user's tiles together."""

from dataclasses import replace

from beamroom.model.metrics.gathering import LowestUser, MeanOverUsers
from beamroom.model.metrics.metric import FROM_ZERO, Metric
from beamroom.model.metrics.percentiles import fifth_percentile

BY_USER = Metric(
    name="headset_mbps",
    title="Headset bitrate",
    meaning="for each user, all of their tiles together",
    unit="Mbps",
    range=FROM_ZERO,
    measure=lambda slot: slot.delivered.headset_mbps,
    leads=True,
    user_row="user_{user}_headset_mbps",
)
MEAN = replace(
    BY_USER,
    name="mean_headset_mbps",
    meaning="all of a user's tiles together, as a mean over users",
    gather=MeanOverUsers,
    user_row=None,
)
FIFTH_PERCENTILE = fifth_percentile(MEAN, "p5_headset_mbps", over="users and slots")
WORST = replace(
    MEAN,
    name="worst_headset_mbps",
    title="Worst headset",
    meaning="all of a user's tiles together, for the user with the lowest mean",
    gather=LowestUser,
    lowest_of=BY_USER.name,
)
