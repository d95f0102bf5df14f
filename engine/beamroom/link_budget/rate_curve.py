"""What an SNR carries, as a smooth curve on which causes can be weighed."""

import math

import numpy as np

from beamroom.model.air import Air
from beamroom.model.problem import Problem

WEAKEST_DB = -300.0  # so that a ratio of rates is finite where there is no path

_DENSEST_RATE = 10.0  # bit/s/Hz, as 1024-QAM: a need beyond this calls for more band or time, and not more power
_CLIFF_DB = 3.0  # under the lowest MCS, the curve falls tenfold in this


def shannon_rate(snr_db: float) -> float:
    return math.log1p(10 ** (max(snr_db, WEAKEST_DB) / 10)) / math.log(2)


class RateCurve:
    """In bit/s/Hz: Shannon's, or a line through the payload that each MCS carries to a lone user."""

    def __init__(self, problem: Problem) -> None:
        self._snr_db = self._rates = np.zeros(0)
        if problem.standard and len((air := Air(problem)).table.mcs) > 1:
            phy_mbps = air.table.phy_mbps[1:]
            self._snr_db = 10 * np.log10((2 ** air.table.capacity[1:] - 1) * problem.standard.streams)
            self._rates = phy_mbps * air.rate_per_mbps * air.exchanges(phy_mbps[:, None]).efficiency

    @property
    def densest(self) -> float:
        return float(self._rates[-1]) if len(self._rates) else _DENSEST_RATE

    def __call__(self, snr_db: float) -> float:
        if not len(self._rates):
            return shannon_rate(snr_db)
        short_db = min(max(snr_db, WEAKEST_DB) - self._snr_db[0], 0)
        return float(np.interp(snr_db, self._snr_db, self._rates) * 10 ** (short_db / _CLIFF_DB))
