"""Why a player has a glitch."""

import math
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from beamroom.common.errors import counted
from beamroom.link_budget.explanation import CUT_OFF_DB, evidence_for
from beamroom.link_budget.serving import station_of
from beamroom.link_budget.shading import Shading
from beamroom.link_budget.shortfall import Cause, Shortfall, shortfall_of
from beamroom.model.evaluate import evaluate
from beamroom.model.glitches import Symptom, is_under
from beamroom.scenario.items import Item
from beamroom.scenario.parts import Part, wall_part
from beamroom.scenario.solids import solids_of
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene, with_room
from beamroom.simulation.viewing import frame_symptoms, viewing_of
from beamroom.solvers.registry import DEFAULT
from beamroom.solvers.solving import solve_problem

_NOTICEABLE_DB = 3.0
_DEEP_SHADOW_DB = 40.0  # a route that loses more is gone, and its figure's changes mean nothing
_NOTICEABLE_GAIN = 1.25  # on the bitrate, without a shadow; about 3 dB
_DECISIVE_GAIN = 1.5  # for a shadow to be why somebody is not served
_MOST_SOLVED_AGAIN = 32  # users; a crowd's slot takes too long to solve for each glitch
_BLOCKED = (Cause.BLOCKAGE, Cause.OWN_HEAD)
_LEAST_MBPS = 1e-6  # stands for 0 in a division


class Kind(StrEnum):
    OWN_HEAD = "own head"
    USER = "user"
    WALL = "wall"
    OBSTACLE = "obstacle"
    HANDOVER = "handover"
    AIRTIME = "airtime"
    PREDICTION = "missed prediction"
    INTERFERENCE = "interference"
    WEAK_SIGNAL = "weak signal"
    FADING = "fading"
    PANEL = "panel's phases"
    CSI = "channel estimate"
    RATE_CAP = "rate cap"
    LADDER = "bitrate ladder"


class GlitchCause(NamedTuple):
    kind: Kind
    name: str  # as in "user 3's body"
    evidence: str  # a sentence
    blocker: Item | Part | None = None


_KINDS = {
    Cause.INTERFERENCE: Kind.INTERFERENCE,
    Cause.POWER: Kind.WEAK_SIGNAL,
    Cause.FADE: Kind.FADING,
    Cause.SQUINT: Kind.PANEL,
    Cause.PHASE_STEPS: Kind.PANEL,
    Cause.RANDOM_PHASES: Kind.PANEL,
    Cause.CSI_ERROR: Kind.CSI,
    Cause.RATE_CAP: Kind.RATE_CAP,
}  # the rest are ways of having too little of the air


def _plain(kind: Kind, clause: str) -> GlitchCause:
    return GlitchCause(kind, str(kind), f"{clause[0].upper()}{clause[1:]}.")


def _building(scene: Scene, shading: Shading) -> GlitchCause:
    loss = shading.building
    path = "the direct path" if loss.panel is None else "the path by the IRS"
    does = f"cuts off {path}." if loss.route_db >= CUT_OFF_DB else f"takes {loss.route_db:.0f} dB from {path}."
    if (solid := shading.solid()) is None:
        return GlitchCause(Kind.WALL, "a wall (a corner of the room)", f"The corner {does}")
    if (piece := solids_of(scene.scenario).piece(solid)) is None:
        obstacle = Item("obstacles", solid)
        return GlitchCause(Kind.OBSTACLE, obstacle.name.lower(), f"{obstacle.name} {does}", obstacle)
    wall = wall_part(scene.scenario.geometry, piece.wall)
    return GlitchCause(Kind.WALL, f"a wall ({wall.name.lower()})", f"{wall.name} {does}", wall)


def _bodies(shading: Shading) -> GlitchCause:
    if shading.head_db >= shading.people_db:
        words = f"They face away from the signal, and their head takes {shading.head_db:.0f} dB of it."
        return GlitchCause(Kind.OWN_HEAD, "their own head", words)
    person = shading.person()
    words = f"User {person + 1} stands in the way, and people take {shading.people_db:.0f} dB of the signal."
    return GlitchCause(Kind.USER, f"user {person + 1}'s body", words, Item("users", person))


def _blocker(frame: Frame, user: int, began: int | None) -> GlitchCause:
    """Whatever takes the most, unless that is a wall which was in the way before the glitch too."""
    scene = with_room(frame.scene)
    shading = Shading(frame, user)
    building = shading.building
    if shading.bodies_db >= building.signal_db:
        return _bodies(shading)
    if began and shading.bodies_db >= _NOTICEABLE_DB:
        before = Shading(frame, user, scene.poses(began - 1))
        was_db, is_db = (min(each.route_db(building.panel), _DEEP_SHADOW_DB) for each in (before, shading))
        if is_db - was_db < _NOTICEABLE_DB and shading.bodies_db > before.bodies_db:
            return _bodies(shading)
    return _building(scene, shading)


def _is_gone_without(frame: Frame, user: int, shortfall: Shortfall, loss_db: float) -> bool:
    """Solve the slot again, with the user's channel so much stronger."""
    problem = shortfall.problem
    gain = np.ones((problem.users, 1), np.float32)
    gain[user] = 10 ** (loss_db / 20)
    lifted = replace(problem, direct=gain * problem.direct, irs_user=gain * problem.irs_user)
    settings = replace(frame.settings, solver=DEFAULT.name, effort="live", device="cpu")
    metrics = evaluate(lifted, solve_problem(lifted, settings))
    return bool(
        metrics.served[user] and not is_under(metrics.headset_mbps[user], viewing_of(frame).headset_target_mbps)
    )


def _deciding(frame: Frame, user: int, shortfall: Shortfall) -> Cause:
    """A shadow or interference, if they would be clear of the glitch without it, and else what costs them the most.

    Sharing costs everybody much all the time, so it would hide what makes the difference.
    """
    factors, greatest = shortfall.factors, shortfall.causes[0]
    weakening = next(cause for cause in shortfall.causes if cause in (*_BLOCKED, Cause.INTERFERENCE))
    if frame.metrics.served[user]:
        needed = (viewing_of(frame).headset_target_mbps or 0) / max(frame.metrics.supply_mbps[user], _LEAST_MBPS)
    else:
        is_out_of_reach = any(factors.get(each, 0) > 1 for each in (Cause.BANDWIDTH, Cause.RATE_CAP))
        needed = math.inf if is_out_of_reach else _DECISIVE_GAIN
    # A stronger link is also given more of the air, so its bitrate grows about as the square of its rate.
    gain = factors[weakening] ** (2 if shortfall.station.users > 1 else 1)
    if gain >= max(needed, _NOTICEABLE_GAIN):
        return weakening
    is_in_doubt = weakening in _BLOCKED and gain >= _NOTICEABLE_GAIN and len(frame.requests) <= _MOST_SOLVED_AGAIN
    if (
        is_in_doubt
        and weakening is not greatest
        and _is_gone_without(frame, user, shortfall, shortfall.losses_db[weakening])
    ):
        return weakening
    return greatest if factors[greatest] > 1 else Cause.SHARING


def _airtime_clause(frame: Frame, user: int, shortfall: Shortfall) -> str:
    station = shortfall.station
    clause = f"the window is too short for {counted(station.users, 'user')}"
    if station.waits_for:
        return f"{clause}: {evidence_for(frame, user, shortfall, Cause.CONTENTION)}"
    return f"{clause} on station {station_of(frame, user) + 1}" if frame.links.network else clause


def _of_the_link(frame: Frame, user: int, began: int | None) -> GlitchCause:
    shortfall = shortfall_of(frame, user)
    cause = _deciding(frame, user, shortfall)
    if cause in _BLOCKED:
        return _blocker(frame, user, began)
    if cause in _KINDS:
        return _plain(_KINDS[cause], evidence_for(frame, user, shortfall, cause))
    return _plain(Kind.AIRTIME, _airtime_clause(frame, user, shortfall))


def glitch_cause(frame: Frame, user: int, began: int | None = None) -> GlitchCause | None:
    """The cause in this slot, or None if the user has no glitch. `began` is the glitch's first slot, if it is known."""
    symptom = Symptom(frame_symptoms(frame)[user])
    network = frame.links.network
    if symptom is Symptom.NONE:
        return None
    if network and network.in_handover[user]:
        return _plain(Kind.HANDOVER, f"they are changing to station {station_of(frame, user) + 1}")
    if symptom is Symptom.MISSED_VIEW:
        lookahead_ms = frame.scene.video.lookahead_ms
        return _plain(Kind.PREDICTION, f"they look elsewhere than was foreseen {lookahead_ms:g} ms before")
    has_estimates = isinstance(frame.scene, Scene) and not frame.scene.scenario.radio.has_perfect_csi
    if symptom is Symptom.LOST_TILES and has_estimates:
        return _plain(Kind.CSI, "the channel is worse than its estimate, and tiles miss their window")
    tiles = int(frame.requests[user].sum())
    most_mbps = tiles * frame.scene.video.bitrates_mbps[-1]
    if symptom is Symptom.UNDER_TARGET and is_under(most_mbps, viewing_of(frame).headset_target_mbps):
        return _plain(Kind.LADDER, f"at the top bitrate, {counted(tiles, 'tile')} would give only {most_mbps:g} Mbps")
    return _of_the_link(frame, user, began)


def symptom_words(frame: Frame, user: int) -> str:
    """What the player notices, as a sentence."""
    mbps = frame.metrics.headset_mbps[user]
    match Symptom(frame_symptoms(frame)[user]):
        case Symptom.UNSERVED:
            return "They are not served."
        case Symptom.LOST_TILES:
            return "Some of their tiles do not arrive."
        case Symptom.MISSED_VIEW:
            return f"{frame.missed_view[user]:.0%} of their view had not been sent."
        case Symptom.UNDER_TARGET:
            return f"They get {mbps:.4g} of {viewing_of(frame).headset_target_mbps:g} Mbps."
        case Symptom.NONE:
            return f"They get {mbps:.4g} Mbps."
