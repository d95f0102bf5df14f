"""Extending a solver of one turn and one band to a problem with several.

Each turn is a group of users. The solver chooses its phases on the centre sub-band, and then its beams on each other
sub-band with those phases held. The window is shared among these turns, whose beams stay as the solver left them.
"""

import math
import time
from collections.abc import Generator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.model.problem import Problem, Solution
from beamroom.model.schedule import Schedule
from beamroom.model.schemes import SCHEMES
from beamroom.solvers.nesting import nested, under_scheme
from beamroom.solvers.relaxation.search import Round, Searcher, Solving, advance
from beamroom.solvers.scheduling.admission import hopeful_users, most_turns
from beamroom.solvers.scheduling.dealing import groups_by_angle
from beamroom.solvers.scheduling.delivered import Found, best_found, cannot_gain, idle
from beamroom.solvers.scheduling.sharing import share_window
from beamroom.solvers.settings import Settings, objective_of
from beamroom.solvers.variants import at_phases, with_own_copies

_LARGEST_GROUP = 64  # unless turns are too few: a solver's time grows with about the cube of its users


class _Turn(NamedTuple):
    users: np.ndarray  # (S,)
    beams: np.ndarray  # (B, Nt, S + 1)
    listens: np.ndarray  # (S,) bool
    phases: np.ndarray  # (L,)
    progress: tuple[float, ...]  # the solver's, on the centre sub-band


def _plain(problem: Problem, users: np.ndarray, subband: int) -> Problem:
    """The problem of some users, with the whole window, and with one sub-band's channels all across the band."""
    direct, irs_user, bs_irs = problem.hops
    return replace(
        problem,
        direct=direct[subband, users],
        irs_user=irs_user[subband, users],
        bs_irs=bs_irs[subband],
        requests=problem.requests[users],
        turns=1,
        turn_gap_s=0.0,
    )


def _groups(problem: Problem, users: np.ndarray, count: int) -> list[np.ndarray]:
    channels = problem.hops[0][problem.subbands // 2, users]
    return [users[members] for members in groups_by_angle(channels, count)]


def _group_counts(problem: Problem, users: int, settings: Settings) -> list[int]:
    """The users all together, then in groups that the antennas can just tell apart, and then in half of those."""
    sizes = [_LARGEST_GROUP, problem.antennas]
    if settings.effort != "preview":
        sizes.append(math.ceil(problem.antennas / 2))
    return sorted({min(math.ceil(users / min(size, _LARGEST_GROUP)), most_turns(problem)) for size in sizes})


def _schedule(problem: Problem, turns: list[_Turn]) -> Schedule:
    streams = max(len(turn.users) for turn in turns)
    beams = np.zeros((len(turns), problem.subbands, problem.antennas, streams + 1), complex)
    beam_user = np.full((len(turns), streams), -1)
    listens = np.zeros((len(turns), problem.users), bool)
    for k, turn in enumerate(turns):
        beams[k, ..., : len(turn.users) + 1] = turn.beams
        beam_user[k, : len(turn.users)] = turn.users
        listens[k, turn.users] = turn.listens
    return Schedule(np.zeros(0), beams, beam_user, listens, np.array([turn.phases for turn in turns]), np.zeros(0))


class _Lifting:
    """One problem's search: the turns so far, and the best sharing of the window among them."""

    def __init__(self, searcher: Searcher, problem: Problem, settings: Settings) -> None:
        self.searcher = searcher
        self.problem = problem
        self.settings = settings
        self.scheme = SCHEMES[settings.scheme]
        self.objective = objective_of(settings)
        # Under noum, a tile that a whole group requests is still not one that everybody does.
        self.asked = with_own_copies(problem)[0] if self.scheme.shares_only_with_all else problem
        self.turns: list[_Turn] = []
        self.best: Found = idle(problem, settings.scheme)
        self.started = time.perf_counter()
        self.calls_done = 0
        self.calls_planned = 0

    def _as_whole(self, news: progress.Progress) -> progress.Progress:
        done = self.calls_done + news.fraction
        doing = f"part {self.calls_done + 1} of {self.calls_planned}, {news.doing}"
        return progress.Progress.since(self.started, done, self.calls_planned - done, done / self.calls_planned, doing)

    def _call(self, searcher: Searcher, users: np.ndarray, subband: int) -> Solving:
        progress.checkpoint()
        search = searcher(_plain(self.asked, users, subband), self.settings)
        while True:
            # The listener is not held over a yield, after which the search may go on in another thread.
            with progress.listening(progress.reworded(self._as_whole)):
                step = advance(search)
            if isinstance(step, Solution):
                self.calls_done += 1
                return step
            yield step

    def _turn(self, users: np.ndarray) -> Generator[Round, None, _Turn]:
        centre = self.problem.subbands // 2
        first = yield from self._call(nested(self.searcher, self.settings), users, centre)
        # Trying the narrower schemes on the other sub-bands too takes half as long again, and gains nothing.
        held = at_phases(under_scheme(self.searcher, self.settings), first.phases)
        solutions = []
        for subband in range(self.problem.subbands):
            solution = first if subband == centre else (yield from self._call(held, users, subband))
            solutions.append(solution)
        beams = np.array([solution.beams for solution in solutions])
        listens = np.any([solution.served for solution in solutions], axis=0)
        return _Turn(users, beams, listens, first.phases, first.progress)

    def _add(self, groups: list[np.ndarray]) -> Generator[Round]:
        """Add a turn for each group. Sharing rounds, and may lose by it, so the earlier answer stays a rival."""
        for group in groups:
            self.turns.append((yield from self._turn(group)))
        found = share_window(self.problem, _schedule(self.problem, self.turns), self.scheme, self.objective)
        self.best = best_found(self.objective, self.best, found)

    def solve(self, users: np.ndarray) -> Solving:
        problem = self.problem
        counts = _group_counts(problem, len(users), self.settings)
        self.calls_planned = sum(counts) * problem.subbands
        for count in counts:
            if not cannot_gain(problem, self.objective, self.best, users):
                yield from self._add(_groups(problem, users, count))
        left_out = users[~self.best.solution.served[users]][: most_turns(problem)]
        has_been_alone = counts[-1] == len(users)
        if len(left_out) and not has_been_alone and self.settings.effort != "preview":
            self.calls_planned += len(left_out) * problem.subbands
            yield from self._add(list(left_out[:, None]))
        return replace(self.best.solution, progress=self.turns[0].progress)


def lifted(searcher: Searcher) -> Searcher:
    """`searcher` under the settings' scheme, for a problem with turns or sub-bands and no margin."""

    def solve(problem: Problem, settings: Settings) -> Solving:
        users = hopeful_users(problem, SCHEMES[settings.scheme])
        if not len(users):
            return replace(idle(problem, settings.scheme).solution, lifted=True)
        return replace((yield from _Lifting(searcher, problem, settings).solve(users)), lifted=True)

    return solve
