"""Figures over many slots."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from beamroom.model.evaluate import Metrics
from beamroom.model.problem import Problem, Solution


class Summary:
    """Running totals. Only one solve time is kept for each slot."""

    def __init__(self, target_mbps: float | None = None) -> None:
        """The target is the bitrate of one tile, and by default the middle rung of the ladder."""
        self.target_mbps = target_mbps
        self._totals: dict[str, Any] = defaultdict(float)
        self._solve_ms: list[float] = []
        self._bitrates: Counter[float] = Counter()
        self._outage: Any = 0
        self._longest_outage = 0
        self._top_tile_mbps = 0.0

    def add(self, problem: Problem, solution: Solution, metrics: Metrics) -> None:
        if self.target_mbps is None:
            self.target_mbps = float(problem.bitrates_mbps[len(problem.bitrates_mbps) // 2])
        self._top_tile_mbps = max(self._top_tile_mbps, float(problem.bitrates_mbps[-1]))
        asking = problem.requests.any(1)
        bitrate = metrics.bitrate_mbps
        ranked = np.argsort(-bitrate, kind="stable")
        count = np.maximum(problem.requests.sum(1), 1)
        planned = solution.bitrate_mbps * problem.requests
        spread = np.sqrt(((planned - (planned.sum(1) / count)[:, None]) ** 2 * problem.requests).sum(1) / count)
        for name, value in {
            "utility": metrics.utility,
            "served": metrics.served.mean(),
            "saturated": metrics.saturated,
            "sum_rate": metrics.sum_rate,
            "distinct_rate": metrics.distinct_rate,
            "common_rate": metrics.common_rate,
            "lost": max(1 - bitrate @ count / planned.sum(), 0) if planned.any() else 0,
            "time_at_target": ((bitrate >= self.target_mbps * (1 - 1e-9)) | ~asking).mean(),
            "headset_mbps": metrics.headset_mbps,
            "user_bitrate_mbps": bitrate,
            "ranked_bitrate_mbps": bitrate[ranked],
            "ranked_spread_mbps": spread[ranked],
        }.items():
            self._totals[name] = self._totals[name] + value
        self._solve_ms.append(1e3 * solution.solve_seconds)
        self._bitrates.update(bitrate[asking].round(3).tolist())
        self._outage = (self._outage + 1) * (~metrics.served | (asking & (bitrate == 0)))
        self._longest_outage = max(self._longest_outage, int(self._outage.max()))

    def figures(self) -> dict[str, Any]:
        """Means over the slots, unless the name says otherwise."""
        slots = len(self._solve_ms)
        (values, counts) = np.array(sorted(self._bitrates.items()) or [(0, 1)]).T
        means = {name: np.asarray(total / slots).tolist() for name, total in self._totals.items()}
        timed = np.isfinite(self._solve_ms).all()
        return {
            "slots": slots,
            **means,
            "lost": round(means["lost"], 12),
            "target_mbps": self.target_mbps,
            "top_tile_mbps": self._top_tile_mbps,
            "mean_headset_mbps": float(np.mean(means["headset_mbps"])),
            "worst_headset_mbps": min(means["headset_mbps"]),
            "bitrate_mbps": float(np.mean(means["user_bitrate_mbps"])),
            "worst_user_mbps": min(means["user_bitrate_mbps"]),
            "p5_bitrate_mbps": float(np.quantile(values, 0.05, weights=counts, method="inverted_cdf")),
            "longest_outage_slots": self._longest_outage,
            "solve_ms": float(np.mean(self._solve_ms)) if timed else None,
            "median_solve_ms": float(np.median(self._solve_ms)) if timed else None,
        }
