"""How each user is sent to, under a radio standard."""

from collections import Counter

import numpy as np

from beamroom.model.air import NO_MCS
from beamroom.model.metrics.metric import FROM_ZERO, Metric

_NOT_KNOWN = np.zeros(0)  # a slot's value under the ideal radio


class _MeanWhileSent:
    """Each user's mean over the slots in which the value is not 0. None under the ideal radio."""

    def __init__(self) -> None:
        self._total: float | np.ndarray = 0.0
        self._slots: int | np.ndarray = 0

    def add(self, values: np.ndarray) -> None:
        self._total = self._total + values
        self._slots = self._slots + (values > 0)

    def figure(self) -> list[float] | None:
        return (self._total / np.maximum(self._slots, 1)).tolist() or None


class _CommonestMcs:
    """Each user's commonest, of the slots in which they have one. None under the ideal radio."""

    def __init__(self) -> None:
        self._counts: list[Counter[int]] = []

    def add(self, values: np.ndarray) -> None:
        self._counts = self._counts or [Counter({NO_MCS: 0}) for _ in values]
        for counts, mcs in zip(self._counts, values.tolist(), strict=True):
            counts[mcs] += mcs != NO_MCS

    def figure(self) -> list[float] | None:
        return [counts.most_common(1)[0][0] for counts in self._counts] or None


def _or_not_known(values: np.ndarray | None) -> np.ndarray:
    return _NOT_KNOWN if values is None else values


MCS = Metric(
    name="mcs",
    title="MCS",
    meaning="for each user under a [standard](radios.md), their commonest MCS, or -1 if they are never sent to",
    measure=lambda slot: _or_not_known(slot.delivered.mcs),
    gather=_CommonestMcs,
    is_usual=False,
)
PHY_RATE = Metric(
    name="phy_mbps",
    title="PHY rate",
    meaning="for each user under a standard, the mean over the slots in which they are sent to",
    unit="Mbps",
    range=FROM_ZERO,
    measure=lambda slot: _or_not_known(slot.delivered.phy_mbps),
    gather=_MeanWhileSent,
    is_usual=False,
)
THROUGHPUT = Metric(
    name="throughput_mbps",
    title="Throughput",
    meaning="for each user, the payload that their turns carry, before it is rounded down to the ladder",
    unit="Mbps",
    range=FROM_ZERO,
    measure=lambda slot: slot.delivered.supply_mbps,
    is_usual=False,
)
