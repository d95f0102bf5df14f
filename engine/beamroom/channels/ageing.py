"""Channels that are out of date, and the margin with which the base station plans on them."""

from dataclasses import replace

import numpy as np

from beamroom.channels.estimation import MOST_RATE_MARGIN
from beamroom.model.problem import Problem

# These are fitted, so that the default margin loses under 5% of the planned bits.
_LEAK = 0.7
_SIGNAL_SLOPE = 0.35
_RATE_SLOPE = 0.05
_RATE_CURVATURE = 0.15  # matters only where little is left of the older channel


def _panel_weights(irs_user: np.ndarray, bs_irs: np.ndarray) -> np.ndarray:
    """(N, L) each element's part in the power that the panels bring a user, as a factor on |irs_user|^2.

    The phases are not yet chosen, so the panels count as aimed, and as shared among the users of one turn.
    """
    sharing = min(len(irs_user), bs_irs.shape[1])
    incoming = (np.abs(bs_irs).astype(float) ** 2).mean(1)
    amplitudes = np.abs(irs_user) * np.sqrt(incoming)
    array_gain = 1 + amplitudes.sum(1) ** 2 / (sharing * np.vecdot(amplitudes, amplitudes) + 1e-300)
    return np.outer(array_gain, incoming)


def drift(older: Problem, present: Problem) -> tuple[np.ndarray, np.ndarray]:
    """The power (N,) of the change in an entry of H, and that of the entry itself, as means over the sub-bands.

    A phase that all of a user's paths share changes no rate, so the change is min over a of |H' - exp(j a) H|^2.
    """
    middle = older.subbands // 2  # a panel's paths change alike across the band, so one sub-band serves for them
    _, irs_user, bs_irs = older.hops
    weights = _panel_weights(irs_user[middle], bs_irs[middle])

    def correlation(first: Problem, second: Problem) -> np.ndarray:
        direct = np.vecdot(first.hops[0], second.hops[0], dtype=complex) / older.antennas
        return np.abs(direct + np.vecdot(first.hops[1][middle], weights * second.hops[1][middle])).mean(0)

    strength = correlation(older, older)
    change = strength + correlation(present, present) - 2 * correlation(older, present)
    return np.maximum(change, 0), strength


def aged(older: Problem, present: Problem, csi_margin: float) -> Problem:
    """The present problem with the older channels. The base station knows how large the drift is, and no more.

    A drift of power e leaks about e P into a user's nulls, which is planned for as noise. It also moves their signals
    by a fraction near sqrt(e) / |H|, so these are planned as weaker, and part of each rate is left unused.
    """
    change, strength = drift(older, present)
    relative_change = np.sqrt(change / (np.maximum(strength, change) + 1e-300))
    leak = csi_margin * _LEAK * present.power_w * change / present.stream_noise_w
    mean_change = float(relative_change.mean())
    unused = csi_margin * (_RATE_SLOPE * mean_change**0.5 + _RATE_CURVATURE * mean_change**2)
    return replace(
        present,
        direct=older.direct,
        irs_user=older.irs_user,
        bs_irs=older.bs_irs,
        noise_margin=(1 + leak) * (1 + csi_margin * _SIGNAL_SLOPE * relative_change) ** 2,
        rate_margin=min(unused, MOST_RATE_MARGIN),
    )
