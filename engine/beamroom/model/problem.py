"""What a solver is given, and what it returns."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from beamroom.model.network import Network
from beamroom.scenario.standards import AirInterface

NO_CAP = 1e6


@dataclass(frozen=True, eq=False)
class Problem:
    """One slot. With N users, Nt antennas, L elements and I tiles, user n's channel is

    H[n] = conj(direct[n]) + (conj(irs_user[n]) * exp(1j * phases)) @ bs_irs

    With B > 1 sub-bands, the three channels have an axis of that length in front.
    """

    direct: np.ndarray  # ([B,] N, Nt) complex
    irs_user: np.ndarray  # ([B,] N, L) complex
    bs_irs: np.ndarray  # ([B,] L, Nt) complex
    requests: np.ndarray  # (N, I) bool
    power_w: float
    noise_w: float  # of the whole band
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
    rate_cap: float = 0.0  # the most bit/s/Hz that a headset decodes, common and private together; 0 is no cap
    turns: int = 1  # the most in the window
    turn_gap_s: float = 0.0  # between one turn and the next
    network: Network | None = None  # where there are several stations; `power_w` is then the greatest of theirs
    standard: AirInterface | None = None  # a real radio's rates and limits, in place of Shannon's

    @property
    def users(self) -> int:
        return self.direct.shape[-2]

    @property
    def antennas(self) -> int:
        return self.direct.shape[-1]

    @property
    def elements(self) -> int:
        return self.bs_irs.shape[-2]

    @property
    def subbands(self) -> int:
        return len(self.direct) if self.direct.ndim == 3 else 1

    @property
    def is_plain(self) -> bool:
        """Whether it is the paper's problem, of one turn and one band."""
        return self.turns == 1 and self.subbands == 1

    @property
    def hops(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`direct`, `irs_user` and `bs_irs`, with the axis of sub-bands even where there is only one."""
        if self.direct.ndim == 3:
            return self.direct, self.irs_user, self.bs_irs
        return self.direct[None], self.irs_user[None], self.bs_irs[None]

    @property
    def gap_share(self) -> float:
        """The part of the window that each gap takes."""
        return self.turn_gap_s / self.window_s

    @property
    def stream_noise_w(self) -> float:
        """The noise as a beam's whole power meets it: each of a standard's streams has an equal part of that power."""
        return self.noise_w * (self.standard.streams if self.standard else 1)

    @property
    def disturbance_w(self) -> np.ndarray:
        """(N,) or (1,): the noise, with whatever reaches each user from other stations."""
        floor = self.stream_noise_w / self.noise_w
        return self.noise_w * (floor + (np.zeros(1) if self.network is None else self.network.interference))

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
    """How a slot is served. Where the problem allows several turns, the arrays marked [K,] have an axis of turns.

    One turn alone fills the window. Column n + 1 of its beams is then user n's, and every served user listens.
    """

    beams: np.ndarray  # ([K,] [B,] Nt, S+1) complex, in sqrt(W); column 0 is the common beam
    phases: np.ndarray  # ([K,] L) rad
    common_share: np.ndarray  # ([K,] I)
    private_share: np.ndarray  # (N, I), of all of a user's private bits
    bitrate_mbps: np.ndarray  # (N, I)
    served: np.ndarray  # (N,) bool
    utility: float
    solve_seconds: float
    scheme: str
    common_split: np.ndarray | None = None  # (N, I), under noum: the parts of `common_share` that are for one user
    progress: tuple[float, ...] = ()  # the utility after each iteration or decision epoch, where a solver has them
    irs_off: bool = False  # whether the IRS is taken out, so that `phases` mean nothing
    turn_share: np.ndarray | None = None  # (K,), of the window; 0 for a turn that is not used
    beam_user: np.ndarray | None = None  # (K, S): whose each private beam is, or -1
    listens: np.ndarray | None = None  # (K, N) bool: who decodes the common stream, and then removes it
    # (K, N), under noum with turns, in place of `common_split`: the part of a turn's common stream that is for one
    # user. It is divided among their tiles by `private_share`, and is counted in `common_share`.
    common_parts: np.ndarray | None = None
    lifted: bool = False  # whether a solver of one turn and one band was extended to this problem
    ran_on: str = "cpu"  # the device that searched for it
    cap_per_stream: bool = False  # whether the rate cap bounded each stream by itself, as in files of version 1

    @property
    def turns(self) -> int:
        """How many turns are used."""
        return 1 if self.turn_share is None else int(np.count_nonzero(self.turn_share))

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
