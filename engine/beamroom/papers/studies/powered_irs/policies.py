"""What each learner sees, and how its output becomes a decision."""

import numpy as np

from beamroom.papers.studies.agents import Layers, act, respond
from beamroom.papers.studies.powered_irs.link import Decision, Slots, dbm
from beamroom.papers.studies.powered_irs.optimiser import completed, either

RHO_ONLY = ("od-ddpg", "od-dqn")
FULL = ("od-ddpg-merged", "model-free-ddpg")
_USUAL_MARGINS_DB = (-8, -15, 0)
_MARGIN_SCALE_DB = 6
_RHO_HALF_RANGE = 0.49  # about 0.5, for actions from -1 to 1
_INFEASIBLE_DB = 40
RHO_GRID = np.linspace(0.05, 0.95, 10)


def _feeding_w(slots: Slots) -> np.ndarray:
    """The least power that runs the IRS, which is when it reflects nothing."""
    return slots.surface_w / np.linalg.eigvalsh(slots.feed_gram)[:, -1]


def state_of(learner: str, slots: Slots) -> np.ndarray:
    """|g|, |u^H g| and sum |u^H G_n| for the feeding beam u, as margins over the SNR target at the feeding power.

    Those do not depend on the scale of the link, so one policy serves every place. The full state adds g and u^H G.
    """
    direct, cascade = slots.seen_by(slots.feeding_beam)
    amplitudes = np.linalg.norm(slots.direct, axis=1), np.abs(direct), np.abs(cascade).sum(1)
    margins_db = 10 * np.log10(np.column_stack(amplitudes) ** 2 * (_feeding_w(slots) / slots.signal_w)[:, None])
    parts = [np.arcsinh((margins_db - _USUAL_MARGINS_DB) / _MARGIN_SCALE_DB)]
    if learner in FULL:
        for paths in (slots.direct, cascade):
            scaled = paths / np.sqrt(np.mean(np.abs(paths) ** 2, 1, keepdims=True))
            parts += [scaled.real, scaled.imag]
    return np.hstack(parts).astype(np.float32)


def reward_of(slots: Slots, decision: Decision) -> np.ndarray:
    """Minus the power in tens of dB, over a yardstick that no action changes. Infeasible costs 40 dB."""
    direct, cascade = slots.seen_by(slots.feeding_beam)
    yardstick = np.maximum(_feeding_w(slots), slots.signal_w / (np.abs(direct) + np.abs(cascade).sum(1)) ** 2)
    return np.maximum(dbm(yardstick) - dbm(slots.power_w(decision)), -_INFEASIBLE_DB) / 10


def rho_of(actions: np.ndarray) -> np.ndarray:
    return 0.5 + _RHO_HALF_RANGE * actions[:, 0].astype(float)


def decoded(actions: np.ndarray, antennas: int) -> Decision:
    """A full action is rho, then real and imaginary parts of the beam and of each element's turn."""
    pairs = np.ascontiguousarray(actions[:, 1:], float).view(complex)
    beam = pairs[:, :antennas] + 1e-12
    turns = np.exp(1j * np.angle(pairs[:, antennas:]))
    return Decision(rho_of(actions), turns, beam / np.linalg.norm(beam, axis=1, keepdims=True))


def encoded(decision: Decision) -> np.ndarray:
    return np.column_stack(
        ((decision.rho - 0.5) / _RHO_HALF_RANGE, np.hstack((decision.beam, decision.turns)).view(float))
    )


def decide(learner: str, layers: Layers, slots: Slots) -> Decision:
    states = state_of(learner, slots)
    if learner == "od-dqn":
        return completed(slots, RHO_GRID[respond(layers, states).argmax(1)])
    actions = act(layers, states)
    if learner == "od-ddpg":
        return completed(slots, rho_of(actions))
    own = decoded(actions, slots.direct.shape[1])
    if learner == "model-free-ddpg":
        return own
    optimised = completed(slots, own.rho)
    return either(slots.power_w(own) < slots.power_w(optimised), own, optimised)
