"""A user's link budget in words."""

import math
from itertools import pairwise

import numpy as np

from beamroom.common.errors import counted
from beamroom.common.wording import listed
from beamroom.link_budget.blockers import blockers_between
from beamroom.link_budget.serving import named_stations, station_of
from beamroom.link_budget.shortfall import Cause, Route, Shortfall, route_by_panel, shortfall_of
from beamroom.scenario.solids import enclosures
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene, StoredScene

CUT_OFF_DB = 150.0  # a path that loses this much is as good as none, and its figure means nothing
_NOTICEABLE_DB, _LARGE_DB = 3.0, 8.0
_NOTICEABLE_FACTOR = 1.1  # on the rate, for a second cause to be named
_TOLERANCE_MBPS = 1e-6
_NAMES = {
    Cause.BANDWIDTH: "the bandwidth and the window",
    Cause.POWER: "power and distance",
    Cause.BLOCKAGE: "blockage",
    Cause.OWN_HEAD: "the way they face",
    Cause.FADE: "fading",
    Cause.SQUINT: "the panel's squint",
    Cause.PHASE_STEPS: "the panel's phase steps",
    Cause.RANDOM_PHASES: "the panel's random phases",
    Cause.RATE_CAP: "the rate cap",
    Cause.INTERFERENCE: "interference",
    Cause.CONTENTION: "shared airtime",
    Cause.SHARING: "sharing",
    Cause.SOLVER: "the solver",
}


def _name(frame: Frame, cause: Cause) -> str:
    if cause is not Cause.CSI_ERROR:
        return _NAMES[cause]
    radio = frame.scene.scenario.radio if isinstance(frame.scene, Scene) else None
    if radio is None or not radio.csi_age_ms:
        return "CSI error"
    return "CSI error and age" if radio.csi_error else "CSI age"


def _blockers(frame: Frame, user: int, panel: int | None, hops: slice = slice(None)) -> str:
    """What is in the way of a user's route, or of some of its hops."""
    names: list[str] = []
    if isinstance(frame.scene, Scene):
        scenario = frame.scene.scenario
        heads = frame.poses.head_m
        by_way_of = [] if panel is None else [scenario.irs[panel].position_m]
        stops = np.array([scenario.stations[station_of(frame, user)].position_m, *by_way_of, heads[user]])
        for start, end in list(pairwise(stops))[hops]:
            names += blockers_between(scenario, start, end, np.delete(heads, user, 0))
    return listed(list(dict.fromkeys(names))) or "what stands near it"


def _route_losses(frame: Frame, user: int, route: Route) -> str:
    """The larger loss, and the other too if it is noticeable."""
    path = "the direct path" if route.panel is None else f"the path by IRS {route.panel + 1}"
    blockers = _blockers(frame, user, route.panel)
    if route.shadow_db >= CUT_OFF_DB:
        return f"{path} is cut off by {blockers}"
    larger, smaller = sorted([(route.shadow_db, blockers), (route.head_db, "their own head")], reverse=True)
    losses = [larger, smaller] if smaller[0] >= _NOTICEABLE_DB else [larger]
    return f"{path} loses " + " and ".join(f"{loss:.0f} dB to {blocker}" for loss, blocker in losses)


def evidence_for(frame: Frame, user: int, shortfall: Shortfall, cause: Cause) -> str:
    """The figures behind a cause, as a clause that makes sense without its name."""
    scene = frame.scene
    problem = shortfall.problem
    station = shortfall.station
    users = station.users
    rung = "top" if frame.metrics.served[user] else "lowest"
    need = f"the {rung} bitrate needs {shortfall.needed_rate:,.1f} bit/s/Hz"
    match cause:
        case Cause.BANDWIDTH:
            window_ms = 1e3 * problem.window_s * (1 if station.waits_for else station.airtime)
            window = f"a window of {window_ms:.3g} ms"
            if isinstance(scene, Scene) and scene.scenario.pilot_ms and not station.waits_for:
                window += " after the pilots"
            return f"with a bandwidth of {problem.bandwidth_hz / 1e6:g} MHz and {window}, {need}"
        case Cause.POWER:
            power = "their share of the power" if users > 1 else "the power"
            if problem.standard:
                power = "the power that is allowed"
            words = f"{power} gives an SNR of {shortfall.fair_snr_db:.0f} dB, and {need}"
            if isinstance(scene, StoredScene):
                return words
            distance_m = np.linalg.norm(
                frame.poses.head_m[user] - scene.scenario.stations[station_of(frame, user)].position_m
            )
            return f"at {distance_m:.1f} m {words}"
        case Cause.BLOCKAGE | Cause.OWN_HEAD:
            return _route_losses(frame, user, shortfall.most_blocked)
        case Cause.FADE:
            return f"the paths partly cancel here, and the multipath fade takes {shortfall.losses_db[cause]:.0f} dB"
        case Cause.SQUINT:
            return f"one set of phases serves the whole band, and the squint takes {shortfall.losses_db[cause]:.0f} dB"
        case Cause.PHASE_STEPS:
            return f"continuous phases would give {shortfall.losses_db[cause]:.1f} dB more than few phase bits do"
        case Cause.RANDOM_PHASES:
            return f"aiming the panel would give {shortfall.losses_db[cause]:.0f} dB more"
        case Cause.CSI_ERROR:
            return f"the margin for {_name(frame, cause)} takes {1 - 1 / shortfall.factors[cause]:.0%} of the rate"
        case Cause.RATE_CAP:
            return f"a headset decodes at most the rate cap of {problem.rate_cap:g} bit/s/Hz, and {need}"
        case Cause.INTERFERENCE:
            rise_db = 10 * math.log10(1 + station.interference)
            return f"the noise is {rise_db:.0f} dB higher with {named_stations(station.jammed_by)} on the same channel"
        case Cause.CONTENTION:
            return (
                f"station {station_of(frame, user) + 1} shares its channel with {named_stations(station.waits_for)}, "
                f"and has {station.airtime:.0%} of the window"
            )
        case Cause.SHARING:
            antennas = counted(station.antennas, "antenna")
            if not frame.metrics.served[user] and problem.turns > 1:
                return f"with {antennas} the window has no time for all {users} users, and this one costs the most"
            if not frame.metrics.served[user]:
                return f"{antennas} cannot keep {users} users apart, and this one costs the most"
            return f"serving {users} users from {antennas} takes {1 - 1 / shortfall.factors[cause]:.0%} of their rate"
        case Cause.SOLVER:
            return "the link could carry more than the solver found"


def what_limits(frame: Frame, user: int) -> str:
    """Say what limits a user. A headset or a station that is inside a solid is named first."""
    station = station_of(frame, user)
    if frame.links.network and frame.links.network.in_handover[user]:
        lasting = f" for {frame.scene.scenario.radio.handover_ms:g} ms" if isinstance(frame.scene, Scene) else ""
        return f"In a handover: they are changing to station {station + 1}, and get nothing{lasting}."
    if not isinstance(frame.scene, Scene):
        return _greatest_causes(frame, user)
    scenario = frame.scene.scenario
    inside = enclosures(scenario, [scenario.stations[station].position_m, tuple(frame.poses.head_m[user].tolist())])
    if 1 in inside:
        return f"They are inside {inside[1]}, where nobody can stand: move them into the open."
    remark = f"{scenario.station_name(station).capitalize()} is inside {inside[0]}. " if inside else ""
    return remark + _greatest_causes(frame, user)


def _greatest_causes(frame: Frame, user: int) -> str:
    """Name the greatest cause of the user's shortfall, with its figures, and a second if that matters too."""
    metrics = frame.metrics
    tiles = frame.requests[user].sum()
    if not tiles:
        return "Not limited: they request no tiles."
    if metrics.bitrate_mbps[user] >= frame.scene.video.bitrates_mbps[-1] - _TOLERANCE_MBPS:
        return "Not limited: every tile is at the top bitrate."
    lost_mbps = frame.solution.bitrate_mbps[user].sum() - metrics.bitrate_mbps[user] * tiles
    has_error = isinstance(frame.scene, Scene) and not frame.scene.scenario.radio.has_perfect_csi
    if has_error and metrics.served[user] and lost_mbps > _TOLERANCE_MBPS:
        cause = _name(frame, Cause.CSI_ERROR)
        return f"Limited by {cause}: the channel is worse than planned, and tiles miss their window."

    shortfall = shortfall_of(frame, user)
    first, second = shortfall.causes[:2]
    if shortfall.factors[first] <= 1:
        return f"Limited by {_NAMES[Cause.SOLVER]}: {evidence_for(frame, user, shortfall, Cause.SOLVER)}."
    verdict = f"Limited by {_name(frame, first)}" if metrics.served[user] else "In outage"
    words = f"{verdict}: {evidence_for(frame, user, shortfall, first)}."
    if shortfall.factors[second] >= _NOTICEABLE_FACTOR:
        words += f" Next comes {_name(frame, second)}."
    return words


def what_the_irs_does(frame: Frame, user: int) -> str:
    """Say how the panels' path compares with the room's, and if it is weak, why."""
    links = frame.links
    if not frame.scene.size.elements:
        return "There is no IRS."
    if frame.settings.phases == "off":
        return "The IRS is switched off."
    if links.network and (station := station_of(frame, user)) not in links.network.panel_station:
        return f"The IRS cannot help: no panel serves their station, which is station {station + 1}."
    panel = int(links.panel_db[user].argmax())
    is_cut_off = max(links.feed_blocked_db[panel], links.panel_blocked_db[user, panel]) >= CUT_OFF_DB
    if is_cut_off or not np.isfinite(links.irs_db[user]):
        return f"The IRS cannot help: {_why_no_path(frame, user)}."
    if frame.settings.phases == "random":
        return "With random phases the IRS only scatters."
    lead = links.irs_db[user] - links.room_db[user]
    if lead >= CUT_OFF_DB:
        return "The IRS helps most: no other path reaches them."
    if lead >= _NOTICEABLE_DB:
        return f"The IRS helps most: its path is {lead:.0f} dB over all the others."
    if lead >= -_LARGE_DB:
        return "The IRS helps a little: it adds a path of about the same strength."
    return f"The IRS hardly helps: {_why_weak(frame, user, panel, -lead)}."


def _blocked_hop(frame: Frame, user: int, panel: int, hop: int, loss_db: float) -> str:
    """Words for hop 0, to the panel, or hop 1, from it."""
    way = f"the way {('to', 'from')[hop]} the panel"
    blockers = _blockers(frame, user, panel, slice(hop, hop + 1))
    if loss_db >= CUT_OFF_DB:
        return f"{way} is cut off by {blockers}"
    return f"{way} is blocked, and loses {loss_db:.0f} dB to {blockers}"


def _why_no_path(frame: Frame, user: int) -> str:
    """Name what cuts off the first panel that faces the right way."""
    if isinstance(frame.scene, Scene):
        scenario = frame.scene.scenario
        ends = np.array([scenario.stations[station_of(frame, user)].position_m, frame.poses.head_m[user]])
        for panel, mount in enumerate(map(scenario.panel_mount, scenario.irs)):
            hops_db = frame.links.feed_blocked_db[panel], frame.links.panel_blocked_db[user, panel]
            if ((ends - mount.centre) @ mount.normal > 0).all() and max(hops_db) >= CUT_OFF_DB:
                hop = int(hops_db[0] < CUT_OFF_DB)
                return _blocked_hop(frame, user, panel, hop, hops_db[hop])
    if frame.links.network:
        return f"none of the panels of station {station_of(frame, user) + 1} faces both them and it"
    return "no panel faces both them and the base station"


def _why_weak(frame: Frame, user: int, panel: int, under_db: float) -> str:
    """Divide the decibels by which the IRS is under the other paths among its losses, and its size and distance."""
    links = frame.links
    route = route_by_panel(frame, links, user, panel)
    feed_db = links.feed_blocked_db[panel]
    hop_db = route.shadow_db - feed_db
    reflection_db = frame.scene.scenario.irs[panel].loss_db if isinstance(frame.scene, Scene) else 0.0
    loss_db, loss = max(
        (feed_db, _blocked_hop(frame, user, panel, 0, feed_db)),
        (hop_db, _blocked_hop(frame, user, panel, 1, hop_db)),
        (route.head_db, f"the panel is behind them, and their own head takes {route.head_db:.0f} dB"),
        (reflection_db, f"its reflection loss is {reflection_db:.0f} dB"),
    )
    if loss_db < _LARGE_DB:
        return f"it is too small or far, and so {under_db:.0f} dB under the other paths"
    if under_db - route.shadow_db - route.head_db - reflection_db > _LARGE_DB:
        return f"{loss}; it is also too small or far"
    return loss
