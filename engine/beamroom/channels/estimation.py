"""Imperfect channel knowledge: what the base station estimates, and the margin with which it plans."""

from dataclasses import replace

import numpy as np

from beamroom.channels.links import fading
from beamroom.model.problem import Problem
from beamroom.scenario import Scenario

_RATE_SLOPE = 0.15  # fitted, so that the default margin loses few tiles in both built-in models
_STREAM = 7  # of random numbers


def _error_variances(problem: Problem, scenario: Scenario) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each entry of the three channels. Section VI-F scales the error to a whole vector or matrix."""
    direct, outgoing, incoming = (
        (scenario.radio.csi_error * np.abs(hop).astype(float)) ** 2
        for hop in (problem.direct, problem.irs_user, problem.bs_irs)
    )
    if scenario.radio.model == "physical":
        return direct, outgoing, incoming
    return 0 * direct + direct.sum(1)[:, None], 0 * outgoing + outgoing.sum(1)[:, None], 0 * incoming + incoming.sum()


def estimated(truth: Problem, scenario: Scenario, slot: int) -> Problem:
    """The problem as the solver sees it.

    Each entry of H has an error of variance e, which leaks about e P into a user's nulls: that is planned for as
    noise. It also moves the signals by a fraction near sqrt(e) / |H|, for which part of each rate is left unused.
    `csi_margin` scales both.
    """
    variances, key = _error_variances(truth, scenario), (scenario.seed, slot, _STREAM)
    draws = (
        np.array([fading(truth.direct.shape[1:], *key, 0, n) for n in scenario.draws]),
        np.array([fading(truth.irs_user.shape[1:], *key, 1, n) for n in scenario.draws]),
        fading(truth.bs_irs.shape, *key, 2),
    )
    direct, irs_user, bs_irs = (
        (hop + np.sqrt(variance) * draw).astype(np.complex64)
        for hop, variance, draw in zip((truth.direct, truth.irs_user, truth.bs_irs), variances, draws, strict=True)
    )
    outgoing, incoming = np.abs(irs_user).astype(float) ** 2, (np.abs(bs_irs).astype(float) ** 2).mean(1)
    error = variances[0].mean(1) + outgoing @ variances[2].mean(1) + variances[1] @ incoming
    aligned = (np.sqrt(outgoing) @ np.sqrt(incoming)) ** 2 / truth.direct.size  # the panel is shared out
    strength = (np.abs(direct).astype(float) ** 2).mean(1) + outgoing @ incoming + aligned
    sigmas, relative = scenario.radio.csi_margin, np.sqrt(error / (strength + 1e-300)).mean()
    return replace(
        truth,
        direct=direct,
        irs_user=irs_user,
        bs_irs=bs_irs,
        noise_margin=1 + sigmas * truth.power_w * error / truth.noise_w,
        rate_margin=float(min(sigmas * _RATE_SLOPE * relative**0.5, 0.9)),
    )
