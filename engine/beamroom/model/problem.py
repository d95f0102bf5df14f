"""What a solver is given, and what it returns."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

NO_CAP = 1e6


@dataclass(frozen=True, eq=False)
class Problem:
    """One slot. With N users, Nt antennas, L elements and I tiles, user n's channel is

    H[n] = conj(direct[n]) + (conj(irs_user[n]) * exp(1j * phases)) @ bs_irs
    """

    direct: np.ndarray  # (N, Nt) complex
    irs_user: np.ndarray  # (N, L) complex
    bs_irs: np.ndarray  # (L, Nt) complex
    requests: np.ndarray  # (N, I) bool
    power_w: float
    noise_w: float
    bandwidth_hz: float
    window_s: float
    tile_s: float
    kappa: float
    bitrates_mbps: np.ndarray  # ascending
    tile_rows: int
    tile_columns: int
    phase_bits: np.ndarray = field(default_factory=lambda: np.zeros(1, np.uint8))  # (L,) or (1,); 0 is continuous
    # (N,) or (1,). Where the channels are estimates, rates are planned for this many times the noise.
    noise_margin: np.ndarray = field(default_factory=lambda: np.ones(1))
    rate_margin: float = 0.0  # and this fraction of each rate is then left unused
    rate_cap: float = 0.0  # the most bit/s/Hz that one stream carries; 0 is no cap

    @property
    def has_margin(self) -> bool:
        return bool(self.rate_margin or (self.noise_margin != 1).any())

    @property
    def highest_rate(self) -> float:
        return self.rate_cap or NO_CAP

    @property
    def mbps_per_bit(self) -> float:
        """The video bitrate that 1 bit/s/Hz carries: the window's bits last for one tile's duration (15)."""
        return self.bandwidth_hz * self.window_s / self.tile_s / 1e6


@dataclass(frozen=True, eq=False)
class Solution:
    beams: np.ndarray  # (Nt, N+1) complex, in sqrt(W); column 0 is the common beam
    phases: np.ndarray  # (L,) rad
    common_share: np.ndarray  # (I,)
    private_share: np.ndarray  # (N, I)
    bitrate_mbps: np.ndarray  # (N, I)
    served: np.ndarray  # (N,) bool
    utility: float
    solve_seconds: float
    scheme: str
    common_split: np.ndarray | None = None  # (N, I), under noum: the parts of `common_share` that are for one user
    progress: tuple[float, ...] = ()  # the utility after each iteration or decision epoch, where a solver has them
    irs_off: bool = False  # whether the IRS is taken out, so that `phases` mean nothing

    @property
    def usable_share(self) -> np.ndarray:
        """The share of the common stream that counts for each user and tile: (N, I), or (I,) if it is alike for all."""
        split = self.common_split
        return self.common_share if split is None else np.maximum(self.common_share - split.sum(0), 0) + split

    @property
    def status(self) -> Literal["feasible", "outage"]:
        return "feasible" if self.served.all() else "outage"


def without_irs(problem: Problem) -> Problem:
    return replace(problem, irs_user=np.zeros_like(problem.irs_user))


def as_solved(problem: Problem, solution: Solution) -> Problem:
    """The problem on which `solution` is judged: without the IRS, if that was taken out."""
    return without_irs(problem) if solution.irs_off else problem


def nearest_steps(phases: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """`phases` in [0, 2 pi), with each b-bit element on its nearest step."""
    step = 2 * np.pi / 2.0**bits
    phases = np.where(bits > 0, np.rint(phases / step) % 2.0**bits * step, phases % (2 * np.pi))
    return np.where(phases < 2 * np.pi, phases, 0.0)  # a tiny negative angle rounds up to the full turn
