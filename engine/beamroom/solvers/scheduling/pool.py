"""The turns found so far, and the moves that a search makes on them."""

from copy import copy

import numpy as np

from beamroom.common import progress
from beamroom.solvers.scheduling.batch import in_lanes, seated, windowed
from beamroom.solvers.scheduling.climbing import climb
from beamroom.solvers.scheduling.fitting import MOST_STRETCH, stretch_turns, stretches
from beamroom.solvers.scheduling.objective import variables_of
from beamroom.solvers.scheduling.parts import Aim, Demand, Effort, Link, Turns

MEASURE = Effort(rounds=0, steps=0)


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
        self.value = 0.0
        self.time_price = 0.0
        self._laid_out: tuple[Link, Turns] | None = None

    def fork(self) -> Pool:
        other = copy(self)
        other.aim = Aim(*(copy(field) for field in self.aim))
        other.turns = Turns(*(array.copy() for array in self.turns))
        return other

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

    def climb(self, effort: Effort) -> Pool:
        progress.checkpoint()
        if self._laid_out is None or self._laid_out[0] is not self.link or self._laid_out[1] is not self.turns:
            self.seats = seated(self.turns)
            self.blocks = in_lanes(self.link, self.seats)
            self._laid_out = (self.link, self.turns)
            if not effort.moves_beams:
                self.climb(MEASURE)
        self.window = windowed(self.turns, self.seats, self.demand, self.aim, effort.is_pricing)
        layout = (self.turns, self.seats, self.window, self.blocks)
        variables = variables_of(self.link, self.demand, *layout, effort)
        self.value, self.time_price = climb(self.link, self.demand, self.aim, *layout, variables, effort)
        return self

    def keep(self, which: np.ndarray) -> None:
        self.turns = taken(self.turns, which)
        if len(self.phases):
            self.phases = self.phases[which]
        if len(self.link.direct) > 1:
            self.link = self.link._replace(direct=self.link.direct[which])

    def fitted_times(self) -> np.ndarray:
        """(K, D) times in which the last climb's turns meet every floor exactly. They may overrun the window."""
        stretch = stretches(self.demand, self.aim)
        fitted = self.turns._replace(values=np.zeros(self.roots.shape))
        stretch_turns(fitted, self.seats, self.window, stretch[len(self.demand.tiles) :], stretch)
        return fitted.values**2

    def overrun(self) -> float:
        """The time that the floors need of the last climb's turns, with the gaps, over the window."""
        share = self.fitted_times().sum(1)
        is_starved = stretches(self.demand, self.aim).max() >= MOST_STRETCH
        return float(share.sum() + (np.count_nonzero(share) - 1) * self.link.gap + is_starved * MOST_STRETCH)

    def fits_as_it_is(self) -> bool:
        """Whether the last climb's turns meet every floor when they fill the window in their present proportions."""
        stretch = stretches(self.demand, self.aim).max()
        return bool(stretch * self.share.sum() + (len(self) - 1) * self.link.gap <= 1)
