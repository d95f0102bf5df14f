"""The source paper's channel: independent Rayleigh fading, and one path loss over the summed distance."""

import numpy as np

from beamroom.channels.links import Channels, Links, Probing, decibels, fading, quantisation_amplitude
from beamroom.scenario import Scenario

EXPONENT = 2.29
_DIRECT, _TO_PANEL, _FROM_PANEL = 1, 2, 3  # random streams


def paper_channels(scenario: Scenario, heads: np.ndarray, slot: int, probing: Probing | None = None) -> Channels:
    wavelength, station = scenario.radio.wavelength_m, np.array(scenario.base_station.position_m)
    users, antennas, key = len(heads), scenario.base_station.antennas, (scenario.seed, slot)
    draws = [probing.draws] if probing else scenario.draws

    def amplitude(distance: np.ndarray) -> np.ndarray:
        return (wavelength / (4 * np.pi * np.maximum(distance, wavelength))) ** (EXPONENT / 2)

    direct_gain = amplitude(np.linalg.norm(heads - station, axis=1))
    direct = direct_gain[:, None] * [fading((antennas,), *key, _DIRECT, n) for n in draws]
    irs_user, bs_irs = [np.zeros((users, 0))], [np.zeros((0, antennas))]
    aligned = np.zeros((users, len(scenario.irs)))
    for p, panel in enumerate(scenario.irs):
        distance = np.linalg.norm(heads - panel.position_m, axis=1) + np.linalg.norm(station - panel.position_m)
        gain = amplitude(distance) * 10 ** (-panel.loss_db / 20)
        irs_user.append(gain[:, None] * [fading((panel.elements,), *key, _FROM_PANEL, p, n) for n in draws])
        bs_irs.append(fading((panel.elements, antennas), *key, _TO_PANEL, p))
        aligned[:, p] = gain * panel.elements * np.pi / 4  # the mean product of two Rayleigh amplitudes
        aligned[:, p] *= quantisation_amplitude(panel.phase_bits)

    links = Links(
        direct_db=decibels(direct_gain),
        walls_db=np.full(users, -np.inf),
        irs_db=decibels(aligned.sum(1)),
        panel_db=decibels(aligned),
        shadow_db=np.zeros(users),
        head_db=np.zeros(users),
        panel_blocked_db=np.zeros(aligned.shape),
        feed_blocked_db=np.zeros(len(scenario.irs)),
    )
    single = np.complex64
    return Channels(direct.astype(single), np.hstack(irs_user).astype(single), np.vstack(bs_irs).astype(single), links)
