"""Phases and beam for a given rho, and the methods that choose rho without learning."""

from collections.abc import Callable

import numpy as np

from beamroom.papers.studies.powered_irs.link import Decision, Slots, top_eigenvector

TOP_RHO = 0.999
ROUNDS = 3  # of phases and beam
_BEAM_HALVINGS = 10
_RHO_HALVINGS = 14
_SEARCH_EVALUATIONS = 14
_GOLDEN = (5**0.5 - 1) / 2


def aligned(slots: Slots, beam: np.ndarray) -> np.ndarray:
    """Turn each element into phase with the direct path, as (B, N): theta_n = arg(u^H g) - arg(u^H G_n)."""
    direct, cascade = slots.seen_by(beam)
    return np.exp(1j * (np.angle(direct)[:, None] - np.angle(cascade)))


def best_beam(slots: Slots, rho: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Find the beam (B, M) that shares itself best between the receiver and the IRS.

    It is the top eigenvector of lam h h^H / |h|^2 + (1 - lam) H H^H / |H|_F^2, for the channel h and the feed H,
    with lam bisected until the two need the same power.
    """
    channel = slots.channel(rho, turns)
    best = slots.feeding_beam
    unit = channel / np.linalg.norm(channel, axis=1, keepdims=True)
    feeding = slots.feed_gram / slots.feed_norm[:, None, None] ** 2
    towards = unit[:, :, None] * unit.conj()[:, None] - feeding
    least = np.maximum(*slots.needs_w(rho, channel, best))
    weight = np.full(len(slots), 0.5)
    for halving in range(_BEAM_HALVINGS):
        beam = top_eigenvector(feeding + weight[:, None, None] * towards)
        receiver, surface = slots.needs_w(rho, channel, beam)
        power = np.maximum(receiver, surface)
        best = np.where((power < least)[:, None], beam, best)
        least = np.minimum(power, least)
        weight = weight + np.where(receiver > surface, 0.25, -0.25) / 2**halving
    return best


def completed(slots: Slots, rho: np.ndarray) -> Decision:
    """The inner optimiser: it alternates phases and beam, and so finds a local optimum."""
    beam = slots.feeding_beam
    for _ in range(ROUNDS):
        turns = aligned(slots, beam)
        beam = best_beam(slots, rho, turns)
    return Decision(rho, turns, beam)


def balanced(slots: Slots, turns: np.ndarray, beam: np.ndarray) -> Decision:
    """Bisect rho until the receiver and the IRS need the same power."""
    rho = np.full(len(slots), TOP_RHO / 2)
    reflection = slots.channel(np.ones(len(slots)), turns) - slots.direct
    for halving in range(_RHO_HALVINGS):
        receiver, surface = slots.needs_w(rho, slots.direct + rho[:, None] * reflection, beam)
        rho = rho + np.where(receiver > surface, TOP_RHO, -TOP_RHO) / 2 ** (halving + 2)
    return Decision(rho, turns, beam)


def closed_form(slots: Slots) -> Decision:
    return balanced(slots, aligned(slots, slots.feeding_beam), slots.feeding_beam)


def either(first: np.ndarray, one: Decision, other: Decision) -> Decision:
    """`one` in the slots that `first` marks."""
    return Decision(*(np.where(first, a.T, b.T).T for a, b in zip(one, other, strict=True)))


def search(slots: Slots, complete: Callable[[Slots, np.ndarray], Decision] = completed) -> Decision:
    """Find rho by golden-section search, with `complete` for the phases and the beam at each value."""
    low = np.zeros(len(slots))
    high = np.full(len(slots), TOP_RHO)
    best = complete(slots, high - _GOLDEN * high)
    least = slots.power_w(best)
    for _ in range(_SEARCH_EVALUATIONS - 1):
        other = complete(slots, low + high - best.rho)
        power = slots.power_w(other)
        better = (power < least) | ((power == least) & (other.rho < best.rho))  # less rho means less channel error
        worse = np.where(better, best.rho, other.rho)
        best = either(better, other, best)
        least = np.minimum(power, least)
        low = np.where(worse < best.rho, worse, low)
        high = np.where(worse < best.rho, high, worse)
    return best
