"""Why a user gets less than they need, as one factor on their rate for each cause.

The chain starts from what a clear path would carry with an equal share of the power. Bandwidth and power are what
that lacks of the need. Blockage, a fade and the panels' phases then take decibels, interference, CSI error, the cap
and other stations' airtime take rate, and what is still missing went to the other users.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import Links, decibels, power_sum_db, quantisation_amplitude
from beamroom.channels.physical.people import head_clearance
from beamroom.link_budget.band import mean_gain_db, squint_db
from beamroom.link_budget.frame_channels import channels_of
from beamroom.link_budget.rate_curve import WEAKEST_DB, RateCurve, shannon_rate
from beamroom.link_budget.serving import Serving, serving
from beamroom.model.problem import Problem
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene

_DOUBLING_DB = 10 * math.log10(2)
_NEAR_CAP = 0.7  # bit/s/Hz: a headset this near to the cap is held by it
_LEAST_AIRTIME = 1e-9


class Cause(Enum):
    BANDWIDTH = auto()  # and the window
    POWER = auto()  # and distance
    BLOCKAGE = auto()  # by walls, obstacles and other people
    OWN_HEAD = auto()
    FADE = auto()
    SQUINT = auto()  # one set of phases cannot aim a large panel across the whole band
    PHASE_STEPS = auto()
    RANDOM_PHASES = auto()
    CSI_ERROR = auto()  # and age
    RATE_CAP = auto()
    INTERFERENCE = auto()  # from other stations
    CONTENTION = auto()  # other stations' part of the window
    SHARING = auto()
    SOLVER = auto()  # what a lone user's link could carry, and was not given


class Route(NamedTuple):
    """One way from the base station to a user, in dB."""

    panel: int | None  # None is the line of sight
    gain_db: float  # after the losses below
    shadow_db: float  # to walls, obstacles and other people
    head_db: float

    @property
    def clear_db(self) -> float:
        return self.gain_db + self.shadow_db + self.head_db


@dataclass(frozen=True)
class Shortfall:
    """One user's. Rates are in bit/s/Hz."""

    factors: dict[Cause, float]  # how many times the rate would grow without each cause
    losses_db: dict[Cause, float]  # of the causes that weaken the channel
    needed_rate: float  # for the top bitrate, or in outage for the lowest
    fair_snr_db: float  # with an equal share of the power
    most_blocked: Route
    problem: Problem  # as the solver saw it
    station: Serving

    @property
    def causes(self) -> list[Cause]:
        """The greatest first."""
        return sorted(self.factors, key=self.factors.__getitem__, reverse=True)


def route_by_panel(frame: Frame, links: Links, user: int, panel: int) -> Route:
    """The way by one panel. The head's part in its losses is taken at the panel's centre."""
    passing = 1.0
    if isinstance(scene := frame.scene, Scene):
        facing = tuple(scene.facing(frame.poses.facing_deg)[user])
        centre = scene.scenario.irs[panel].position_m
        passing = head_clearance(tuple(frame.poses.head_m[user]), facing, centre, scene.scenario.radio.head_loss_db)
    hop_db = links.panel_blocked_db[user, panel]
    head_db = min(-20 * math.log10(passing), hop_db)
    return Route(panel, links.panel_db[user, panel], links.feed_blocked_db[panel] + hop_db - head_db, head_db)


def _routes(frame: Frame, links: Links, user: int) -> list[Route]:
    """The line of sight, and then each panel that is aimed and has a path."""
    direct = Route(None, links.direct_db[user], links.shadow_db[user], links.head_db[user])
    if frame.settings.phases != "optimised":
        return [direct]
    panels = np.flatnonzero(np.isfinite(links.panel_db[user])).tolist()
    return [direct, *(route_by_panel(frame, links, user, panel) for panel in panels)]


def _amplitude_sum_db(gains_db: list[float] | np.ndarray) -> float:
    return float(decibels(np.sum(10 ** (np.asarray(gains_db) / 20))))


def _step_amplitudes(frame: Frame, truth: Problem) -> np.ndarray:
    """What each panel's phase steps leave of its amplitude. A file's elements count as one panel."""
    if isinstance(frame.scene, Scene):
        return quantisation_amplitude(np.array([panel.phase_bits for panel in frame.scene.scenario.irs]))
    return quantisation_amplitude(truth.phase_bits).mean(keepdims=True)


def _steady_gain_db(gains_db: np.ndarray, budget_db: float) -> float:
    """The flat gain that carries the same rate as these gains (B,) of the sub-bands."""
    rate = np.mean([shannon_rate(gain_db + budget_db) for gain_db in gains_db])
    return 10 * math.log10(math.expm1(rate * math.log(2))) - budget_db


def _channel_losses(
    frame: Frame, truth: Problem, links: Links, user: int, budget_db: float
) -> tuple[float, dict[Cause, float], Route]:
    """The user's gain from one antenna in dB, what each cause takes from it, and the route that loses most power."""
    direct, *by_panels = routes = _routes(frame, links, user)
    irs_db = _amplitude_sum_db([route.gain_db for route in by_panels])
    unfaded_db = power_sum_db(links.room_db[user], irs_db)
    faded_db = mean_gain_db(truth.hops[0][:, user, : serving(frame, truth, user).antennas])
    squinting_db = squint_db(truth, user)

    def gain_with(panels_db: np.ndarray | float) -> float:
        return _steady_gain_db(power_sum_db(faded_db, panels_db), budget_db)

    gain_db = gain_with(irs_db - squinting_db)

    # On one route, a head and an obstacle mask each other. So they are lifted together, and the larger is blamed.
    clear_room_db = power_sum_db(direct.clear_db, links.walls_db[user])
    clear_db = power_sum_db(clear_room_db, _amplitude_sum_db([route.clear_db for route in by_panels]))
    most_blocked = max(routes, key=lambda route: 10 ** (route.clear_db / 10) - 10 ** (route.gain_db / 10))
    blocker = Cause.OWN_HEAD if most_blocked.head_db > most_blocked.shadow_db else Cause.BLOCKAGE
    losses = {
        blocker: clear_db - unfaded_db,
        Cause.FADE: unfaded_db - gain_with(irs_db),
        Cause.SQUINT: gain_with(irs_db) - gain_db,
    }

    if frame.settings.phases == "random":
        losses[Cause.RANDOM_PHASES] = gain_with(links.irs_db[user] - squinting_db) - gain_db
    else:
        steps = _step_amplitudes(frame, truth)
        continuous_db = _amplitude_sum_db(links.panel_db[user] - decibels(steps))
        losses[Cause.PHASE_STEPS] = gain_with(continuous_db - squinting_db) - gain_db
    return gain_db, {cause: max(float(loss), 0.0) for cause, loss in losses.items()}, most_blocked


def _carried_rate(frame: Frame, problem: Problem, user: int) -> float:
    """What both streams carry for the user's tiles, before rounding down to the ladder."""
    kept = 1 if problem.standard else 1 - problem.rate_margin  # a standard's MCS has the margin in it
    return float(frame.metrics.supply_mbps[user] / problem.mbps_per_bit * kept)


def _decoded_rate(frame: Frame, user: int) -> float:
    """All that the headset decodes, common and private together, as a mean over the turns that serve it."""
    schedule = frame.schedule
    metrics = frame.metrics
    airtime = schedule.airtime[user]
    if not airtime:
        return 0.0
    private = math.log2(1 + metrics.private_sinr[user]) * (schedule.share @ schedule.has_beam[:, user])
    listening_time = schedule.share @ schedule.has_common[:, user]
    common_time = schedule.share @ schedule.has_common.any(1)
    common = metrics.common_rate * listening_time / common_time if listening_time else 0.0
    return float((common + private) / airtime)


def _cap_binds(frame: Frame, problem: Problem, user: int, needed_rate: float) -> bool:
    if not problem.rate_cap or problem.standard:  # under which it only shortens the table of rates
        return False
    if not frame.metrics.served[user]:
        return needed_rate > problem.rate_cap
    return _decoded_rate(frame, user) > problem.rate_cap - _NEAR_CAP


def _for_served(factors: dict[Cause, float], fair_db: float, rate: RateCurve) -> dict[Cause, float]:
    """Power and bandwidth count for a doubling at most, or a top rung far out of reach would hide all else."""
    fair = rate(fair_db)
    return factors | {
        Cause.POWER: min(factors[Cause.POWER], rate(fair_db + _DOUBLING_DB) / fair),
        Cause.BANDWIDTH: min(factors[Cause.BANDWIDTH], 2 * rate(fair_db - _DOUBLING_DB) / fair),
    }


def _for_outage(factors: dict[Cause, float]) -> dict[Cause, float]:
    """Outage is all or nothing, so a ceiling that is under the need comes first: lifting all else would not do."""
    for ceiling in (Cause.BANDWIDTH, Cause.RATE_CAP):
        if factors.get(ceiling, 0) > 1:
            others = {cause: factor for cause, factor in factors.items() if cause is not ceiling}
            return {ceiling: max(factors.values())} | others
    return factors


def shortfall_of(frame: Frame, user: int) -> Shortfall:
    """Weigh each cause for one user."""
    problem, truth, links = channels_of(frame)
    served = frame.metrics.served[user]
    station = serving(frame, problem, user)
    # A station that waits for none loses time only to its pilots, which count as a shorter window.
    window, contended = (1.0, station.airtime) if station.waits_for else (station.airtime, 1.0)
    window, contended = max(window, _LEAST_AIRTIME), max(contended, _LEAST_AIRTIME)
    needed = frame.requests[user].sum() * problem.bitrates_mbps[-1 if served else 0] / problem.mbps_per_bit / window
    users, antennas = station.users, station.antennas
    capped = _cap_binds(frame, problem, user, needed)
    cap = problem.rate_cap if capped else math.inf

    rate = RateCurve(problem)
    # A standard's users mostly take turns, and each then has all that its limit on EIRP allows.
    at_once, most_w = (1, problem.standard.eirp_w) if problem.standard else (users, math.inf)
    fair_budget_db = 10 * math.log10(min(station.power_w / at_once * antennas, most_w) / problem.noise_w)
    gain_db, losses_db, most_blocked = _channel_losses(frame, truth, links, user, fair_budget_db)
    fair_db = gain_db + fair_budget_db
    alone_db = fair_db + 10 * math.log10(at_once)
    fair = min(rate(fair_db), cap)
    factors = {cause: min(rate(fair_db + loss), cap) / fair for cause, loss in losses_db.items()}

    clear = rate(fair_db + sum(losses_db.values()))
    factors[Cause.POWER] = min(needed, rate.densest, cap) / clear
    factors[Cause.BANDWIDTH] = needed / max(clear, rate.densest)

    interference_db = 10 * math.log10(1 + station.interference)
    jammed = min(rate(fair_db - interference_db), cap)
    if station.interference:
        factors[Cause.INTERFERENCE] = fair / jammed
    margin_db = interference_db + 10 * math.log10(np.broadcast_to(problem.noise_margin, problem.users)[user])
    uncapped = rate(fair_db - margin_db) * (1 - problem.rate_margin)
    planned = min(uncapped, cap)
    factors[Cause.CSI_ERROR] = jammed / planned
    if capped:
        factors[Cause.RATE_CAP] = (uncapped if served else needed) / cap

    if station.waits_for:
        factors[Cause.CONTENTION] = 1 / contended
        planned *= contended

    the_rest = Cause.SHARING if users > 1 else Cause.SOLVER
    if served:
        factors[the_rest] = planned / max(_carried_rate(frame, problem, user) / window, rate(WEAKEST_DB))
        factors = _for_served(factors, fair_db, rate)
    else:
        # One who would be served alone was crowded out, by at least as much as the users outnumber the antennas.
        crowding = users / antennas if users > 1 and rate(alone_db - margin_db) * contended >= needed else 0
        factors[the_rest] = max(planned / needed, crowding)
        factors = _for_outage(factors)
    return Shortfall(factors, losses_db, float(needed), fair_db, most_blocked, problem, station)
