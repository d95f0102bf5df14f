"""The rates of the common and private streams."""

from beamroom.model.metrics.metric import FROM_ZERO, Metric

SUM_RATE = Metric(
    name="sum_rate",
    title="Sum-rate",
    meaning="the rate of all streams, with a common bit counted once for each viewer of its tile",
    unit="bit/s/Hz",
    range=FROM_ZERO,
    measure=lambda slot: slot.delivered.sum_rate,
)
DISTINCT_RATE = Metric(
    name="distinct_rate",
    title="Rate of distinct bits",
    meaning="the rate of all streams, with a common bit counted once",
    unit="bit/s/Hz",
    range=FROM_ZERO,
    measure=lambda slot: slot.delivered.distinct_rate,
    is_usual=False,
)
COMMON_RATE = Metric(
    name="common_rate",
    title="Common rate",
    meaning="the rate of the common stream, as a mean over the window",
    unit="bit/s/Hz",
    range=FROM_ZERO,
    measure=lambda slot: slot.delivered.common_rate,
    is_usual=False,
)
TURNS = Metric(
    name="turns",
    title="Turns in a window",
    meaning="the number of turns in a window",
    range=FROM_ZERO,
    higher_is_better=False,
    measure=lambda slot: slot.solution.turns,
    is_usual=False,
)
