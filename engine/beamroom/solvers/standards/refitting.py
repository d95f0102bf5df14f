"""Any solver under a standard: it searches on a smooth fit, and its turns then share the window at their true rates."""

from dataclasses import replace
from typing import override

import numpy as np

from beamroom.model.air import Air, Exchanges
from beamroom.model.objectives import Objective
from beamroom.model.problem import NO_CAP, Problem
from beamroom.model.schedule import Schedule, schedule_of
from beamroom.model.schemes import SchemeRules
from beamroom.model.streams import Streams, streams_on, under_standard
from beamroom.solvers.scheduling.delivered import Found, best_found, delivered, filling, idle
from beamroom.solvers.scheduling.pool import Pool
from beamroom.solvers.scheduling.sharing import Sharing
from beamroom.solvers.standards.beams import Beamformer, Candidates, within_limits
from beamroom.solvers.standards.groups import taken, with_axis_of_turns

_HEADROOM = 1.05  # of the fit's cap over what the top MCS needs, so that a search does not stop just short of it
_LEAST_WINDOW = 0.05  # of the real one, in a linear plan


def smooth_fit(problem: Problem) -> Problem:
    """An ideal problem that is like this one: Shannon's rates, scaled to reach the top MCS's where that begins."""
    air = Air(problem)
    top_mbps, cap = air.table.phy_mbps[-1], _HEADROOM * air.table.capacity[-1] / (1 - problem.rate_margin)
    exchange = air.exchanges(np.array([top_mbps]))
    beams = min(air.standard.users_at_once, problem.antennas, problem.users)
    return replace(
        problem,
        standard=None,
        power_w=min(problem.power_w, air.standard.eirp_w * beams / problem.antennas),
        noise_w=problem.stream_noise_w,
        bandwidth_hz=float(problem.bandwidth_hz * air.rate_per_mbps * top_mbps * exchange.efficiency / cap),
        rate_cap=float(cap),
        rate_margin=0.0,
        turn_gap_s=problem.turn_gap_s + float(exchange.overhead_s),
    )


def _joined(*parts: Schedule) -> Schedule:
    width = max(part.beam_user.shape[1] for part in parts)
    beams, owners = [], []
    for part in parts:
        more = width - part.beam_user.shape[1]
        beams.append(np.pad(part.beams, ((0, 0), (0, 0), (0, 0), (0, more))))
        owners.append(np.pad(part.beam_user, ((0, 0), (0, more)), constant_values=-1))
    listens, phases = (np.concatenate([getattr(part, name) for part in parts]) for name in ("listens", "phases"))
    return Schedule(np.zeros(0), np.concatenate(beams), np.concatenate(owners), listens, phases, np.zeros(0))


def _strongest_beams(turns: Schedule, most: int) -> Schedule:
    """The turns with no more private beams than that."""
    kept = np.argsort(-turns.beam_power_w[:, 1:], axis=1, kind="stable")[:, : max(most, 1)]
    beams = np.take_along_axis(turns.beams, np.insert(kept + 1, 0, 0, axis=1)[:, None, None], 3)
    beams[..., 1:] *= most > 0
    return turns._replace(beams=beams, beam_user=np.take_along_axis(turns.beam_user, kept, 1), listens=turns.has_common)


def _sendable(problem: Problem, turns: Schedule, channels: np.ndarray) -> Schedule:
    """The turns within the limits, without the listeners and the private beams that would have no MCS."""
    air = Air(problem)
    turns = turns._replace(beams=within_limits(problem, turns.beams))
    listens = turns.listens & (air.row_for(streams_on(channels, turns, NO_CAP).decodable) > 0)
    turns.beams[..., 0] *= listens.any(1)[:, None, None]
    turns = turns._replace(listens=listens)
    has_mcs = air.row_for(streams_on(channels, turns, NO_CAP).private_capacity) > 0
    is_sent = np.take_along_axis(has_mcs, turns.beam_user, 1) & (turns.beam_user >= 0)
    turns.beams[..., 1:] *= is_sent[:, None, None]
    return turns._replace(beams=within_limits(problem, turns.beams), beam_user=np.where(is_sent, turns.beam_user, -1))


def candidates(beamformer: Beamformer, found: Schedule, alone: Schedule, scheme: SchemeRules) -> Candidates:
    """A solver's turns as the standard can send them, their common beams by themselves, and a turn for each user."""
    problem = beamformer.problem
    assert problem.standard
    if scheme.most_private == 0:
        beams = alone.beams[..., ::-1]
        alone = alone._replace(beams=beams, listens=alone.owns.any(2), beam_user=np.full_like(alone.beam_user, -1))
    parts = [alone, _strongest_beams(found, problem.standard.users_at_once)]
    if scheme.has_common and scheme.most_private != 0:
        parts.append(_strongest_beams(found, 0))
    turns = _joined(*parts)
    channels = beamformer.channels(turns.phases, turns.takes_part)
    turns = _sendable(problem, turns, channels)
    return taken(Candidates(turns, channels), turns.takes_part.any(1))


class _TrueSharing(Sharing):
    """The window is shared in a linear plan, at each turn's MCS and the efficiency of its full exchanges."""

    def __init__(
        self, problem: Problem, turns: Candidates, scheme: SchemeRules, objective: Objective, reserve_s: float | None
    ) -> None:
        """reserve_s: for the exchanges that are not full. By default each turn pays for one more."""
        self.real = problem
        air = Air(problem)
        link = streams_on(turns.channels, turns.schedule, NO_CAP)
        exchanges = _exchanges(problem, link)
        gap_s = problem.turn_gap_s
        if reserve_s is None:
            reserve_s = float(exchanges.overhead_s.min())
            gap_s += reserve_s
        window_s = max(problem.window_s - reserve_s, _LEAST_WINDOW * problem.window_s)
        linear = replace(problem, standard=None, rate_cap=0.0, window_s=window_s, turn_gap_s=gap_s)
        rate = air.table.phy_mbps * air.rate_per_mbps * exchanges.efficiency[:, None]
        private, decodable = (
            np.take_along_axis(rate, air.row_for(capacity), 1) for capacity in (link.private_capacity, link.decodable)
        )
        common_rate = decodable.min(1, where=link.decodes, initial=rate.max()) * link.decodes.any(1)
        link = replace(link, private_capacity=private, decodable=decodable, common_rate=common_rate)
        self.unplanned_s = 0.0  # what the last answer's exchanges took beyond the plan
        super().__init__(linear, turns.schedule, link, scheme, objective)

    @override
    def deliver(self, pool: Pool, times: np.ndarray, planned: np.ndarray) -> Found:
        problem = self.real
        schedule = self.schedule_of(pool)
        link = streams_on(pool.channels, schedule, NO_CAP)
        exchanges = _exchanges(problem, link)
        planned_s = times.sum(1) * self.problem.window_s
        turn_s = exchanges.turn_time_s(planned_s * exchanges.efficiency)
        self.unplanned_s = float((turn_s - planned_s).sum())
        schedule = schedule._replace(share=filling(problem, turn_s))
        link = under_standard(problem, link, schedule.share)
        listed = with_axis_of_turns(problem)
        return delivered(listed, self.users, self.wants, schedule, link, times, planned, self.scheme.name)


def _exchanges(problem: Problem, link: Streams) -> Exchanges:
    sent = under_standard(problem, link, np.ones(len(link.decodes))).sent
    assert sent
    return sent.exchanges


def refitted(beamformer: Beamformer, turns: Candidates, scheme: SchemeRules, objective: Objective) -> Found:
    """The best shares and bitrates for these turns. A second plan, on those in use, knows what their exchanges take."""
    problem = beamformer.problem
    nothing = idle(with_axis_of_turns(problem), scheme.name)
    if not len(turns.channels) or (first := _TrueSharing(problem, turns, scheme, objective, None)).is_empty:
        return nothing
    found = first.solve()
    if not first.unplanned_s:
        return best_found(objective, nothing, found)
    used = schedule_of(found.solution, problem.requests)
    used = used._replace(beams=used.beams / np.sqrt(problem.power_w))
    turns = Candidates(used, beamformer.channels(used.phases, used.takes_part))
    second = _TrueSharing(problem, turns, scheme, objective, first.unplanned_s)
    return best_found(objective, nothing, found, *([] if second.is_empty else [second.solve()]))
