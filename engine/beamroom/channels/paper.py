"""The source paper's channel: independent Rayleigh fading, and one path loss over the summed distance."""

import numpy as np

from beamroom.channels.estimation import Variances
from beamroom.channels.links import Channels, Links, Probing, fading, quantisation_amplitude
from beamroom.channels.room_model import RoomModel
from beamroom.model.problem import Problem
from beamroom.scenario.poses import Poses

EXPONENT = 2.29  # of the path loss
_DIRECT, _TO_PANEL, _FROM_PANEL = 1, 2, 3  # random streams
_MEAN_RAYLEIGH_PRODUCT = np.pi / 4  # of two independent amplitudes of unit power


class PaperModel(RoomModel):
    def _amplitude(self, distance_m: np.ndarray) -> np.ndarray:
        """The root of the path gain (wavelength / (4 pi d)) ^ EXPONENT."""
        wavelength = self.scenario.radio.wavelength_m
        return (wavelength / (4 * np.pi * np.maximum(distance_m, wavelength))) ** (EXPONENT / 2)

    def channels(self, poses: Poses, slot: int, probing: Probing | None = None) -> Channels:
        scenario = self.scenario
        heads = poses.head_m
        station = np.array(scenario.stations[0].position_m)
        antennas = scenario.stations[0].antennas
        key = (scenario.seed, slot)
        draws = [probing.draws] if probing else scenario.draws

        direct_gain = self._amplitude(np.linalg.norm(heads - station, axis=1))
        direct = direct_gain[:, None] * [fading((antennas,), *key, _DIRECT, n) for n in draws]
        irs_user = [np.zeros((len(heads), 0))]
        bs_irs = [np.zeros((0, antennas))]
        aligned = np.zeros((len(heads), len(scenario.irs)))
        for p, panel in enumerate(scenario.irs):
            distance = np.linalg.norm(heads - panel.position_m, axis=1) + np.linalg.norm(station - panel.position_m)
            gain = self._amplitude(distance) * 10 ** (-panel.loss_db / 20)
            irs_user.append(gain[:, None] * [fading((panel.elements,), *key, _FROM_PANEL, p, n) for n in draws])
            bs_irs.append(fading((panel.elements, antennas), *key, _TO_PANEL, p))
            aligned[:, p] = gain * panel.elements * _MEAN_RAYLEIGH_PRODUCT * quantisation_amplitude(panel.phase_bits)
        return Channels(
            direct=direct.astype(np.complex64),
            irs_user=np.hstack(irs_user).astype(np.complex64),
            bs_irs=np.vstack(bs_irs).astype(np.complex64),
            links=Links.unobstructed(direct_gain, aligned),
        )

    def error_variances(self, truth: Problem) -> Variances:
        """Section VI-F makes each entry's error relative to a user's whole vector, or to the whole matrix."""
        direct, irs_user, bs_irs = super().error_variances(truth)
        return Variances(
            direct=np.full(direct.shape, direct.sum(1, keepdims=True)),
            irs_user=np.full(irs_user.shape, irs_user.sum(1, keepdims=True)),
            bs_irs=np.full(bs_irs.shape, bs_irs.sum()),
        )

    def notes(self) -> list[str]:
        if not self.scenario.radio.csi_age_ms:
            return []
        return ["The `paper` model's fading does not follow movement, so CSI age changes only its path loss."]
