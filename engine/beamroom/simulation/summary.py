"""Figures over many slots."""

from collections import Counter
from typing import Any

import numpy as np

from beamroom.slot.evaluate import Metrics
from beamroom.slot.problem import Solution


class Summary:
    """Running totals. Only one solve time is kept for each slot."""

    def __init__(self) -> None:
        self._totals: Counter[str] = Counter()
        self._solve_ms: list[float] = []
        self._bitrate: Any = 0.0
        self._outage: Any = 0
        self._longest_outage = 0

    def add(self, solution: Solution, metrics: Metrics) -> None:
        self._totals.update(
            {
                "utility": metrics.utility,
                "served": float(metrics.served.mean()),
                "saturated": float(metrics.saturated),
                "sum_rate": metrics.sum_rate,
                "distinct_rate": metrics.distinct_rate,
                "common_rate": metrics.common_rate,
            }
        )
        self._solve_ms.append(1e3 * solution.solve_seconds)
        self._bitrate = self._bitrate + metrics.bitrate_mbps
        self._outage = (self._outage + 1) * ~metrics.served
        self._longest_outage = max(self._longest_outage, int(self._outage.max()))

    def figures(self) -> dict[str, Any]:
        """Means over the slots, unless the name says otherwise."""
        slots = len(self._solve_ms)
        return {
            "slots": slots,
            **{name: total / slots for name, total in self._totals.items()},
            "user_bitrate_mbps": (self._bitrate / slots).tolist(),
            "worst_user_mbps": float(self._bitrate.min() / slots),
            "longest_outage_slots": self._longest_outage,
            "solve_ms": float(np.mean(self._solve_ms)),
            "median_solve_ms": float(np.median(self._solve_ms)),
        }
