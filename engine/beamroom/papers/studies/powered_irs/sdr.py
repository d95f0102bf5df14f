"""The conventional method: alternate semidefinite relaxations of the phases and of the beam."""

import warnings

import cvxpy as cp
import numpy as np

from beamroom.papers.studies.powered_irs.link import Decision, Slots, top_eigenvector
from beamroom.papers.studies.powered_irs.optimiser import ROUNDS, balanced, either, search


def _leading(matrix: cp.Variable, goal: cp.Minimize | cp.Maximize, constraints: list, solver: str) -> np.ndarray:
    """Solve a relaxation, and take the top eigenvector. The optimum has rank one, so it needs no randomisation."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # an inaccurate answer is still charged its true power
        cp.Problem(goal, [matrix >> 0, *constraints]).solve(solver=solver)
    return top_eigenvector(np.asarray(matrix.value))


def _gain(gram: np.ndarray, matrix: cp.Variable) -> cp.Expression:
    return cp.real(cp.sum(cp.multiply(gram.T, matrix)))


def relaxed_turns(slot: Slots, rho: np.ndarray, beam: np.ndarray) -> np.ndarray:
    """Maximise |u^H h|^2 over V = [v; 1][v; 1]^H with a unit diagonal."""
    direct, cascade = slot.seen_by(beam)
    paths = np.append(rho * cascade[0], direct)
    paths /= np.linalg.norm(paths)
    lifted = cp.Variable((len(paths),) * 2, hermitian=True)
    goal = cp.Maximize(_gain(np.outer(paths.conj(), paths), lifted))
    found = _leading(lifted, goal, [cp.real(cp.diag(lifted)) == 1], cp.SCS)
    return np.exp(1j * np.angle(found[None, :-1] * found[-1].conj()))


def relaxed_beam(slot: Slots, rho: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Minimise tr W, for W = w w^H, under both constraints on the nominal channels."""
    [channel] = slot.channel(rho, turns)
    to_receiver = np.outer(channel, channel.conj()) / slot.signal_w
    to_irs = slot.feed_gram[0] * (1 - rho**2) / slot.surface_w
    gains = (to_receiver, to_irs)
    sizes = [np.trace(gain).real for gain in gains]
    lifted = cp.Variable((len(channel),) * 2, hermitian=True)
    met = [_gain(gain / size, lifted) >= min(sizes) / size for gain, size in zip(gains, sizes, strict=True)]
    return _leading(lifted, cp.Minimize(cp.real(cp.trace(lifted))), met, cp.SCS)[None]


def _one_slot(slot: Slots) -> Decision:
    rho = search(slot).rho
    beam = slot.feeding_beam
    for _ in range(ROUNDS):
        turns = relaxed_turns(slot, rho, beam)
        beam = relaxed_beam(slot, rho, turns)
    found = Decision(rho, turns, beam)
    again = balanced(slot, turns, beam)
    return either(slot.power_w(again) < slot.power_w(found), again, found)


def sdr(slots: Slots) -> Decision:
    """Solve slot by slot. It is given search's rho, which would cost it 14 times as long to find."""
    decisions = [_one_slot(slots[n : n + 1]) for n in range(len(slots))]
    return Decision(*map(np.concatenate, zip(*decisions, strict=True)))
