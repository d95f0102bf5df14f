"""The turns found so far, and the moves that a search makes on them."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from beamroom.common import progress
from beamroom.solvers.scheduling.batch import in_lanes, seated, windowed
from beamroom.solvers.scheduling.climbing import climb
from beamroom.solvers.scheduling.fitting import least_times, part_met
from beamroom.solvers.scheduling.objective import variables_of
from beamroom.solvers.scheduling.parts import Aim, Demand, Effort, Link, Turns

MEASURE = Effort(rounds=0, steps=0)
EXACT = MEASURE._replace(moves_beams=False)  # the rates without any softening, and nothing moved
_SMALL_POOL = 120  # seats times sub-bands
_LEAST_KEPT = 0.9  # a repair that keeps less of the present times spoils them
_ROUNDING = 1e-9  # forgiven, since under a rate cap bitrates often fill the window exactly


class Fit(NamedTuple):
    overrun: float  # the time taken, with the gaps, over the window
    times: np.ndarray  # (K, D)
    price: np.ndarray  # (W,) the time for one more ladder step on a want


def taken(turns: Turns, which: np.ndarray) -> Turns:
    return Turns(*(array[which] for array in turns))


def joined(first: Turns, second: Turns) -> Turns:
    return Turns(*map(np.concatenate, zip(first, second, strict=True)))


class Pool:
    """Turns on one link, for one demand. Its methods replace or change `turns`, and keep `aim` up to date."""

    def __init__(self, link: Link, demand: Demand, aim: Aim, turns: Turns) -> None:
        self.link = link
        self.demand = demand
        self.aim = aim
        self.turns = turns
        self.phases = np.zeros((0, 0))  # (K, L), once they are held
        self.channels = np.zeros((0, 0, 0, 0), complex)  # (K or 1, B, N, Nt), the true ones for those
        self.value = 0.0
        self.time_price = 0.0
        self._laid_out: tuple[Link, Turns] | None = None

    def fork(self) -> Self:
        other = copy(self)
        other.aim = Aim._make(map(copy, self.aim))
        other.turns = Turns(*(array.copy() for array in self.turns))
        return other

    def become(self, other: Self) -> None:
        vars(self).update(vars(other))

    def __len__(self) -> int:
        return len(self.turns.private)

    @property
    def roots(self) -> np.ndarray:
        """(K, D) the square root of each turn's time for each destination. It is a view."""
        return self.turns.values[:, : len(self.demand.destination_tiles)]

    @property
    def share(self) -> np.ndarray:
        return np.einsum("kd,kd->k", self.roots, self.roots)

    @property
    def is_served(self) -> np.ndarray:
        return self.aim.least[self.demand.edges[:-1]] > 0

    @property
    def is_at_top(self) -> bool:
        """Whether the last climb gave every served user more than the highest bitrate, on every tile."""
        aim = self.aim
        is_free = np.repeat(aim.free, np.diff(self.demand.edges))
        return bool(is_free.any() and aim.relaxed[: len(is_free)][is_free].min() > self.demand.highest + 0.1)

    @property
    def is_hard_pressed(self) -> bool:
        """Whether the floors account for much of the price of time."""
        return bool(self.demand.tiles @ (self.aim.least * self.aim.multiplier) > 0.5 * self.time_price)

    def affordable(self, effort: Effort) -> Effort:
        """With more rounds if the pool is small. They are then cheap, and its beams must do what shares cannot."""
        size = np.count_nonzero(self.turns.private | self.turns.listens) * self.link.direct.shape[1]
        return effort._replace(rounds=effort.rounds * min(max(_SMALL_POOL // max(size, 1), 1), 3))

    def time_taken(self) -> float:
        """By the turns that matter, with their gaps, over the window."""
        share = self.share
        return float(share.sum() + ((share > self.link.gap).sum() - 1) * self.link.gap)

    def by_turn(self, values: np.ndarray) -> np.ndarray:
        """Values (K,) of the last climb, in the order of `turns`."""
        ordered = np.empty_like(values)
        ordered[self.seats.order] = values
        return ordered

    def by_user(self, values: np.ndarray) -> np.ndarray:
        """The seats' values of the last climb, as (K, N), with 0 for those who take no part."""
        table = np.zeros(self.turns.private.shape)
        table[np.repeat(self.seats.order, np.diff(self.seats.edges)), self.seats.user] = values
        return table

    def find_rates(self) -> None:
        """Fill in the seats' capacities and decodable rates."""
        self.climb(MEASURE)

    def climb(self, effort: Effort) -> Self:
        progress.checkpoint()
        if self._laid_out is None or self._laid_out[0] is not self.link or self._laid_out[1] is not self.turns:
            self._laid_out = (self.link, self.turns)
            self.seats = seated(self.turns)
            self.blocks = in_lanes(self.link, self.seats)
            if not effort.moves_beams:
                self.find_rates()
        self.window = windowed(self.turns, self.seats, self.demand, self.aim, effort.is_pricing)
        layout = (self.turns, self.seats, self.window, self.blocks)
        variables = variables_of(self.link, self.demand, *layout, effort)
        self.value, self.time_price = climb(self.link, self.demand, self.aim, *layout, variables, effort)
        return self

    def keep(self, which: np.ndarray) -> None:
        self.turns = taken(self.turns, which)
        if len(self.phases):
            self.phases = self.phases[which]
        if len(self.channels) > 1:
            self.channels = self.channels[which]
        if len(self.link.direct) > 1:
            self.link = self.link._replace(direct=self.link.direct[which])

    def fit(self, least: np.ndarray) -> Fit:
        """The least time in which the last climb's turns, as they are, carry these bitrates (W,)."""
        times = np.zeros(self.roots.shape)
        price = np.zeros(len(least))
        is_met = least_times(self.seats, self.window, self.demand, least, times, price)
        gaps = (np.count_nonzero(times.any(1)) - 1) * self.link.gap
        return Fit(float(times.sum() + gaps) - _ROUNDING if is_met else np.inf, times, price)

    def repaired_times(self) -> np.ndarray | None:
        """The present times (K, D), with just enough of the least times mixed in to meet every floor in the window."""
        room = 1 - (len(self) - 1) * self.link.gap
        present = self.roots**2 * (room / self.share.sum())
        met = part_met(self.demand, self.aim.least, self.aim.supply) * room / self.share.sum()
        if met >= 1 - _ROUNDING:
            return present
        least = self.fit(self.aim.least)
        if not (least.overrun <= 1 and least.times.sum() < room):
            return None
        kept = (room - least.times.sum()) / (room - met * least.times.sum())
        return kept * present + (1 - kept * met) * least.times if kept > _LEAST_KEPT else None

    def overrun(self) -> float:
        """As `fit`, for the floors, with the turns in their present proportions."""
        met = part_met(self.demand, self.aim.least, self.aim.supply)
        return float(self.share.sum() / (met + 1e-30) + (len(self) - 1) * self.link.gap)
