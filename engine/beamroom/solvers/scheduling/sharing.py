"""Sharing the window among turns whose beams are given: the last step of a lifted solver."""

from typing import override

import numpy as np

from beamroom.model.channel import turn_channels
from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem
from beamroom.model.schedule import Schedule
from beamroom.model.schemes import SchemeRules
from beamroom.model.streams import Streams, streams_on
from beamroom.solvers.scheduling.admission import most_turns
from beamroom.solvers.scheduling.delivered import Found, idle
from beamroom.solvers.scheduling.demand import first_aim
from beamroom.solvers.scheduling.panel import held_link
from beamroom.solvers.scheduling.parts import Effort, Turns
from beamroom.solvers.scheduling.pool import Pool
from beamroom.solvers.scheduling.search import Course, Search

_CLIMB = Effort(rounds=3, steps=12, moves_beams=False)
_COURSE = Course(
    rounds=3, least_gain=0.0, late_rounds=1, patience=1, surprise=np.inf, joint=_CLIMB, settling=_CLIMB, tries=6
)


class _GivenPool(Pool):
    beams: np.ndarray  # (K, B, Nt, S + 1)
    beam_user: np.ndarray  # (K, S)
    capacity: np.ndarray  # (K, N)
    decodable: np.ndarray  # (K, N)

    @override
    def find_rates(self) -> None:
        seats = (np.repeat(self.seats.order, np.diff(self.seats.edges)), self.seats.user)
        self.seats.capacity[:] = self.capacity[seats]
        self.seats.decodable[:] = self.decodable[seats]

    @override
    def keep(self, which: np.ndarray) -> None:
        super().keep(which)
        self.beams = self.beams[which]
        self.beam_user = self.beam_user[which]
        self.capacity = self.capacity[which]
        self.decodable = self.decodable[which]


class Sharing(Search):
    def __init__(
        self, problem: Problem, given: Schedule, streams: Streams, scheme: SchemeRules, objective: Objective
    ) -> None:
        """given: with beams for a power of 1. streams: their rates."""
        self.given = given
        self.channels = streams.channels
        self.streams = streams
        takes_part = (self.streams.private_rate + self.streams.common_received).any(0)
        self.is_empty = not (takes_part & problem.requests.any(1)).any()
        if not self.is_empty:
            super().__init__(
                problem,
                np.flatnonzero(takes_part & problem.requests.any(1)),
                scheme,
                objective,
                _COURSE,
                most_turns(problem),
            )

    @override
    def seeded(self) -> Pool:
        users = self.users
        demand = self.wants.demand
        capacity = self.streams.private_capacity[:, users]
        roots = np.full(
            (len(capacity), len(demand.destination_tiles)), (len(capacity) * len(demand.destination_tiles)) ** -0.5
        )
        listens = self.given.listens[:, users] & self.scheme.has_common
        turns = Turns(np.ascontiguousarray(capacity > 0), np.ascontiguousarray(listens), roots, np.ones(capacity.shape))
        pool = _GivenPool(
            held_link(self.problem, self.channels[:, :, users]), demand, first_aim(demand, self.objective), turns
        )
        place = np.full(self.problem.users + 1, -1)  # of each user among `users`; the last is for -1
        place[users] = np.arange(len(users))
        pool.phases = self.given.phases
        pool.channels = pool.link.direct
        pool.beams = self.given.beams
        pool.beam_user = place[self.given.beam_user]
        pool.capacity = capacity
        pool.decodable = self.streams.decodable[:, users]
        return pool

    @override
    def improve(self, pool: Pool) -> None:
        pool.climb(_CLIMB)

    @override
    def hold_phases(self, pool: Pool) -> None:
        """They are held already."""

    @override
    def schedule_of(self, pool: Pool) -> Schedule:
        assert isinstance(pool, _GivenPool)
        return self.given._replace(
            beams=pool.beams, beam_user=pool.beam_user, listens=pool.turns.listens, phases=pool.phases
        )


def share_window(problem: Problem, turns: Schedule, scheme: SchemeRules, objective: Objective) -> Found:
    """The best shares and bitrates for these turns, of which it keeps as many as the problem allows.

    Only their beams, their users, their listeners and their phases are read. The problem must have no margin.
    """
    given = turns._replace(beams=turns.beams / np.sqrt(problem.power_w), listens=turns.has_common)
    channels = np.sqrt(problem.power_w / problem.noise_w) * turn_channels(problem, turns.phases)
    sharing = Sharing(problem, given, streams_on(channels, given, problem.highest_rate), scheme, objective)
    return idle(problem, scheme.name) if sharing.is_empty else sharing.solve()
