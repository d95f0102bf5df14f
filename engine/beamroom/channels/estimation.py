"""Imperfect channel knowledge: what the base station estimates, and the margin with which it plans."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import fading
from beamroom.model.problem import Problem
from beamroom.scenario import Scenario

_RATE_SLOPE = 0.15  # fitted, so that the default margin loses few tiles in both built-in models
_MOST_RATE_MARGIN = 0.9
_STREAM = 7  # of random numbers
_DIRECT, _FROM_PANEL, _TO_PANEL = range(3)  # within that stream


class Variances(NamedTuple):
    """Of the error in each entry of the three channels."""

    direct: np.ndarray  # (N, Nt)
    irs_user: np.ndarray  # (N, L)
    bs_irs: np.ndarray  # (L, Nt)


def variances_by_entry(truth: Problem, csi_error: float) -> Variances:
    """(csi_error |h|)^2 for each entry h."""
    hops = truth.direct, truth.irs_user, truth.bs_irs
    return Variances(*((csi_error * np.abs(hop).astype(float)) ** 2 for hop in hops))


def _with_error(hop: np.ndarray, variance: np.ndarray, draws: np.ndarray | list[np.ndarray]) -> np.ndarray:
    return (hop + np.sqrt(variance) * np.asarray(draws)).astype(np.complex64)


def _power(hop: np.ndarray) -> np.ndarray:
    return np.abs(hop).astype(float) ** 2


def estimated(truth: Problem, variances: Variances, scenario: Scenario, slot: int) -> Problem:
    """The problem as the solver sees it.

    Each entry of H has an error of variance e, which leaks about e P into a user's nulls: that is planned for as
    noise. It also moves the signals by a fraction near sqrt(e) / |H|, for which part of each rate is left unused.
    `csi_margin` scales both.
    """
    key = (scenario.seed, slot, _STREAM)
    elements, antennas = truth.bs_irs.shape
    direct_draws = [fading((antennas,), *key, _DIRECT, n) for n in scenario.draws]
    panel_draws = [fading((elements,), *key, _FROM_PANEL, n) for n in scenario.draws]
    direct = _with_error(truth.direct, variances.direct, direct_draws)
    irs_user = _with_error(truth.irs_user, variances.irs_user, panel_draws)
    bs_irs = _with_error(truth.bs_irs, variances.bs_irs, fading((elements, antennas), *key, _TO_PANEL))

    outgoing = _power(irs_user)
    incoming = _power(bs_irs).mean(1)
    error = variances.direct.mean(1) + outgoing @ variances.bs_irs.mean(1) + variances.irs_user @ incoming
    aligned = (np.sqrt(outgoing) @ np.sqrt(incoming)) ** 2 / truth.direct.size  # the panel is shared out
    strength = _power(direct).mean(1) + outgoing @ incoming + aligned
    relative_error = np.sqrt(error / (strength + 1e-300)).mean()
    sigmas = scenario.radio.csi_margin
    return replace(
        truth,
        direct=direct,
        irs_user=irs_user,
        bs_irs=bs_irs,
        noise_margin=1 + sigmas * truth.power_w * error / truth.noise_w,
        rate_margin=float(min(sigmas * _RATE_SLOPE * relative_error**0.5, _MOST_RATE_MARGIN)),
    )
