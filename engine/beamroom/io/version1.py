"""What a file of version 1 leaves unsaid. Its slots have one turn and one band, and its cap bounded each stream."""

from typing import Any

import h5py
import numpy as np

from beamroom.io.layout import version_of
from beamroom.model import rates
from beamroom.model.problem import NO_CAP, Solution
from beamroom.model.schedule import common_bits, schedule_of
from beamroom.model.streams import TOLERANCE

LACKING_METRICS = ("quality_mbps", "supply_mbps")


def lacks_metric(file: h5py.File, name: str) -> bool:
    return name in LACKING_METRICS and version_of(file) == 1


def derived_metrics(
    constants: dict[str, Any], requests: np.ndarray, solution: Solution, stored: dict[str, Any]
) -> dict[str, np.ndarray]:
    """The metrics that it lacks, from the SINRs that it has, since its channels may be gone.

    constants: the attributes of /problem.
    """
    mbps_per_bit = constants["bandwidth_hz"] * constants["window_s"] / constants["tile_s"] / 1e6
    due = requests & solution.served[:, None]
    decodes = rates.rate(np, stored["common_sinr"]) >= stored["common_rate"] * (1 - TOLERANCE)
    received = stored["common_rate"] * decodes[None]
    common = mbps_per_bit * due * common_bits(solution, schedule_of(solution, requests), received)
    private_rate = np.minimum(rates.rate(np, stored["private_sinr"]), constants.get("rate_cap") or NO_CAP)
    private = mbps_per_bit * private_rate * due.any(1)
    arrives = common + private[:, None] * solution.private_share >= solution.bitrate_mbps * (1 - TOLERANCE)
    earned, _ = rates.utility(np, solution.bitrate_mbps * arrives, due.astype(float), constants["kappa"])
    return {"quality_mbps": earned / np.maximum(requests.sum(1), 1), "supply_mbps": common.sum(1) + private}
