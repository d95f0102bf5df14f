"""A standard's rates and limits: which MCS a stream gets, what its exchanges cost, and what the beams radiate.

A stream's capacity is the mean over the sub-bands of log2(1 + SINR), so that 2^capacity - 1 is its effective SINR.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.model.problem import Problem
from beamroom.scenario.standards import AirInterface

NO_MCS = -1


class RateTable(NamedTuple):
    """In ascending order. Row 0 stands for sending nothing."""

    mcs: np.ndarray
    phy_mbps: np.ndarray
    capacity: np.ndarray  # the least that each needs

    def row_for(self, capacity: np.ndarray) -> np.ndarray:
        """The fastest rate that each capacity allows."""
        return np.searchsorted(self.capacity[1:], capacity, side="right")


@lru_cache(maxsize=64)
def _table(air: AirInterface, most_mbps: float) -> RateTable:
    rates = [rate for rate in air.rates if rate.phy_mbps <= most_mbps]
    return RateTable(
        mcs=np.array([NO_MCS, *(rate.mcs for rate in rates)]),
        phy_mbps=np.array([0.0, *(rate.phy_mbps for rate in rates)]),
        capacity=np.log2([1.0, *(1 + 10 ** (rate.sinr_db / 10) for rate in rates)]),
    )


class Exchanges(NamedTuple):
    """The exchanges of some turns. Every one pays its whole overhead, and the last of a turn may hold less data."""

    overhead_s: np.ndarray
    data_s: np.ndarray  # the most in one exchange

    def data_time_s(self, turn_s: np.ndarray) -> np.ndarray:
        """The time for data in a turn of this length."""
        whole, rest_s = np.divmod(turn_s, self.overhead_s + self.data_s)
        return whole * self.data_s + np.maximum(rest_s - self.overhead_s, 0)

    def turn_time_s(self, data_s: np.ndarray) -> np.ndarray:
        """The shortest turn that has this much time for data."""
        return data_s + np.ceil(data_s / self.data_s) * self.overhead_s

    @property
    def efficiency(self) -> np.ndarray:
        """The part of a long turn that is for data."""
        return self.data_s / (self.overhead_s + self.data_s)


class Air:
    """The standard of a problem that has one."""

    def __init__(self, problem: Problem) -> None:
        assert problem.standard
        self.standard = problem.standard
        self.table = _table(self.standard, problem.highest_rate * problem.bandwidth_hz / 1e6)
        self.rate_per_mbps = self.standard.exchange.payload_share * 1e6 / problem.bandwidth_hz  # from PHY to bit/s/Hz
        self._kept = 1 - problem.rate_margin

    def row_for(self, capacity: np.ndarray) -> np.ndarray:
        """The row of the table that is planned for each capacity, with the margin held back."""
        return self.table.row_for(capacity * self._kept)

    def exchanges(self, phy_mbps: np.ndarray) -> Exchanges:
        """Those of turns whose beams have these rates (..., beams), with 0 for one that is not sent.

        A frame ends at its longest, or as soon as the fastest beam has sent the largest aggregate.
        """
        costs = self.standard.exchange
        beams = np.maximum(np.count_nonzero(phy_mbps, axis=-1), 1)
        shared_us = costs.sounding_us if costs.shared_sounding_us is None else costs.shared_sounding_us
        each_us = costs.acknowledgement_us + np.where(beams > 1, shared_us, costs.sounding_us)
        filling_us = 8 * costs.aggregate_bytes / costs.payload_share / (phy_mbps.max(-1) + 1e-30)
        return Exchanges(
            overhead_s=(costs.contention_us + costs.preamble_us + beams * each_us) / 1e6,
            data_s=np.minimum(costs.longest_frame_us - costs.preamble_us, filling_us) / 1e6,
        )


def eirp(beams: np.ndarray, antennas: np.ndarray | int) -> np.ndarray:
    """(K,) the most that each turn's beams (K, B, Nt, S) could radiate in one direction, as a mean over the band.

    It is the antennas times the greatest eigenvalue of the beams' covariance: the whole array's gain for one beam, and
    an equal part of it for each of several orthogonal ones. That bounds any array of isotropic antennas.
    """
    gram = beams.conj().mT @ beams if beams.shape[-1] <= beams.shape[-2] else beams @ beams.conj().mT
    return antennas * np.linalg.eigvalsh(gram)[..., -1].mean(-1)
