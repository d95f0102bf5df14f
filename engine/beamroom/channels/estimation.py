"""Imperfect channel knowledge: what the base station estimates, and the margin with which it plans."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import fading
from beamroom.model.problem import Problem
from beamroom.scenario import Scenario

_RATE_SLOPE = 0.15  # fitted, so that the default margin loses few tiles in both built-in models
MOST_RATE_MARGIN = 0.9
_STREAM = 7  # of random numbers
_DIRECT, _FROM_PANEL, _TO_PANEL = range(3)  # within that stream


class Variances(NamedTuple):
    """Of the error in each entry of the three channels."""

    direct: np.ndarray  # ([B,] N, Nt)
    irs_user: np.ndarray  # ([B,] N, L)
    bs_irs: np.ndarray  # ([B,] L, Nt)


def variances_by_entry(truth: Problem, csi_error: float) -> Variances:
    """(csi_error |h|)^2 for each entry h."""
    hops = truth.direct, truth.irs_user, truth.bs_irs
    return Variances(*((csi_error * np.abs(hop).astype(float)) ** 2 for hop in hops))


def _with_error(hop: np.ndarray, variance: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return (hop + np.sqrt(variance) * draws).astype(np.complex64)


def _power(hop: np.ndarray) -> np.ndarray:
    return np.abs(hop).astype(float) ** 2


def _band_mean(by_user: np.ndarray) -> np.ndarray:
    """(N,), from ([B,] N)."""
    return np.atleast_2d(by_user).mean(0)


def estimated(measured: Problem, variances: Variances, scenario: Scenario, slot: int) -> Problem:
    """The problem with errors added, independently in each sub-band, and with their margin added to any that it has.

    Each entry of H has an error of variance e, which leaks about e P into a user's nulls: that is planned for as
    noise. It also moves the signals by a fraction near sqrt(e) / |H|, for which part of each rate is left unused.
    `csi_margin` scales both.
    """
    key = (scenario.seed, slot, _STREAM)
    band = measured.direct.shape[:-2]
    direct_draws = np.stack([fading((*band, measured.antennas), *key, _DIRECT, n) for n in scenario.draws], -2)
    panel_draws = np.stack([fading((*band, measured.elements), *key, _FROM_PANEL, n) for n in scenario.draws], -2)
    direct = _with_error(measured.direct, variances.direct, direct_draws)
    irs_user = _with_error(measured.irs_user, variances.irs_user, panel_draws)
    bs_irs = _with_error(measured.bs_irs, variances.bs_irs, fading(measured.bs_irs.shape, *key, _TO_PANEL))

    outgoing = _power(irs_user)
    incoming = _power(bs_irs).mean(-1)
    by_panel = np.matvec(outgoing, variances.bs_irs.mean(-1)) + np.matvec(variances.irs_user, incoming)
    error = _band_mean(variances.direct.mean(-1) + by_panel)
    sharing = measured.users * measured.antennas  # the panel is shared out
    aligned = np.matvec(np.sqrt(outgoing), np.sqrt(incoming)) ** 2 / sharing
    strength = _band_mean(_power(direct).mean(-1) + np.matvec(outgoing, incoming) + aligned)
    relative_error = np.sqrt(error / (strength + 1e-300)).mean()
    sigmas = scenario.radio.csi_margin
    return replace(
        measured,
        direct=direct,
        irs_user=irs_user,
        bs_irs=bs_irs,
        noise_margin=measured.noise_margin + sigmas * measured.power_w * error / measured.stream_noise_w,
        rate_margin=float(min(measured.rate_margin + sigmas * _RATE_SLOPE * relative_error**0.5, MOST_RATE_MARGIN)),
    )
