"""The best schedule in which each user has a private beam in one turn: alone, or in a group."""

import math
from dataclasses import replace

import numpy as np

from beamroom.model.air import Air
from beamroom.model.objectives import Objective
from beamroom.model.problem import NO_CAP, Problem
from beamroom.model.schemes import SCHEMES
from beamroom.model.streams import streams_on, under_standard
from beamroom.solvers.scheduling.delivered import Found, best_found, cannot_gain, delivered, idle
from beamroom.solvers.scheduling.demand import Wants
from beamroom.solvers.standards.allotting import allotted
from beamroom.solvers.standards.beams import Beamformer, Candidates, group_phy_mbps
from beamroom.solvers.standards.grouping import STYLES, Grouping

_SCHEME = "unicast"


def with_axis_of_turns(problem: Problem) -> Problem:
    """The problem whose solutions list their turns even if there is one, so that they can say who listens."""
    return replace(problem, turns=max(problem.turns, 2))


def taken(turns: Candidates, which: np.ndarray) -> Candidates:
    schedule = turns.schedule
    arrays = {name: getattr(schedule, name)[which] for name in ("beams", "beam_user", "listens", "phases")}
    return Candidates(schedule._replace(**arrays), turns.channels[which])


def _phy_mbps(air: Air, turns: Candidates) -> np.ndarray:
    """(K, S) the rate of each private beam."""
    own = np.take_along_axis(turns.channels, turns.schedule.beam_user[:, None, :, None], 2)
    return group_phy_mbps(air, own, turns.schedule.beams[..., 1:])


class GroupSearch:
    """One problem's search. It must have a standard, no margin on the noise, and someone who requests a tile."""

    def __init__(self, problem: Problem, objective: Objective) -> None:
        self.problem = problem
        self.objective = objective
        self.air = Air(problem)
        self.beamformer = Beamformer(problem)
        self.asking = np.flatnonzero(problem.requests.any(1))
        self.wants = Wants(problem, self.asking, SCHEMES[_SCHEME], objective)
        self.alone = self.beamformer.turns(self.asking[:, None].tolist())
        self.alone_mbps = _phy_mbps(self.air, self.alone)[:, 0]

    def _found(self, turns: Candidates) -> Found:
        problem, asking = self.problem, self.asking
        share = allotted(problem, self.objective, turns.schedule.beam_user, _phy_mbps(self.air, turns))
        if not share.any():
            return idle(with_axis_of_turns(problem), _SCHEME)
        schedule, channels = taken(turns, share > 0)
        schedule = schedule._replace(
            share=share[share > 0],
            beam_user=np.where(schedule.beam_user < 0, -1, np.searchsorted(asking, schedule.beam_user)),
            listens=schedule.listens[:, asking],
        )
        link = under_standard(problem, streams_on(channels[:, :, asking], schedule, NO_CAP), schedule.share)
        times, planned = schedule.share[:, None], problem.requests[asking].astype(float)
        return delivered(with_axis_of_turns(problem), asking, self.wants, schedule, link, times, planned, _SCHEME)

    def singly(self) -> Found:
        return self._found(self.alone)

    def _in_groups(self, groups: list[list[int]], levelling: float) -> Found:
        """A member who is left out frees power and time, so the others are then tried without them."""
        found = self._found(self.beamformer.turns(groups, levelling))
        served = found.solution.served
        if not any(served[group].any() and not served[group].all() for group in groups):
            return found
        apart = [[user] for group in groups for user in group if not served[user]]
        kept = [members for group in groups if (members := [user for user in group if served[user]])]
        return best_found(self.objective, found, self._found(self.beamformer.turns(kept + apart, levelling)))

    def grouped(self, is_hasty: bool) -> Found:
        """The best of serving everyone alone, and of a few ways to group them."""
        problem = self.problem
        best = self.singly()
        users = self.asking[self.alone_mbps > 0]
        most = min(self.air.standard.users_at_once, problem.antennas, len(users))
        if most < 2 or cannot_gain(problem, self.objective, best, users):
            return best
        channels = np.zeros(self.alone.channels.shape[1:], complex)
        channels[:, self.asking] = self.alone.channels[np.arange(len(self.asking)), :, self.asking].swapaxes(0, 1)
        grouping = Grouping(problem, users, channels, np.bincount(self.asking, self.alone_mbps, problem.users))
        least = math.ceil(len(users) / (problem.turns if problem.gap_share < 1 else 1))
        for style in STYLES[: 1 if is_hasty else None]:
            if len(groups := grouping.groups(style, most, least)) < len(users):
                best = best_found(self.objective, best, self._in_groups(groups, style.levelling))
        return best
