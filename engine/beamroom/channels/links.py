"""One slot's channels and link budgets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beamroom.model.network import Network


@dataclass(frozen=True, eq=False)
class Links:
    """Power gains in dB from one antenna, after blockage; -inf where there is no path. Losses are positive."""

    direct_db: np.ndarray  # (N,) the line of sight alone
    walls_db: np.ndarray  # (N,) the reflections' powers, added
    irs_db: np.ndarray  # (N,) every panel aligned on this user, as nearly as its phase steps allow
    panel_db: np.ndarray  # (N, panels) each panel alone
    shadow_db: np.ndarray  # (N,) what obstacles and other bodies take from the line of sight
    head_db: np.ndarray  # (N,) what the user's own head takes from it
    panel_blocked_db: np.ndarray  # (N, panels) what all three take from the hop from a panel to the user
    feed_blocked_db: np.ndarray  # (panels,) and from the hop to a panel
    network: Network | None = None  # where there are several stations; each user's gains are then from their own

    @classmethod
    def unobstructed(cls, direct: np.ndarray, by_panel: np.ndarray) -> Links:
        """The links of a model that knows no walls or blockage, from amplitudes (N,) and (N, panels)."""
        users, panels = by_panel.shape
        return cls(
            direct_db=decibels(direct),
            walls_db=np.full(users, -np.inf),
            irs_db=decibels(by_panel.sum(1)),
            panel_db=decibels(by_panel),
            shadow_db=np.zeros(users),
            head_db=np.zeros(users),
            panel_blocked_db=np.zeros((users, panels)),
            feed_blocked_db=np.zeros(panels),
        )

    @property
    def room_db(self) -> np.ndarray:
        """Without the IRS: the line of sight and the reflections, with their powers added."""
        return power_sum_db(self.direct_db, self.walls_db)

    @property
    def total_db(self) -> np.ndarray:
        return power_sum_db(self.room_db, self.irs_db)

    @property
    def irs_gain_db(self) -> np.ndarray:
        return self.total_db - self.room_db


@dataclass(frozen=True, eq=False)
class Channels:
    """In the convention of `Problem`, as complex64: several frequencies have an axis in front, and one has none."""

    direct: np.ndarray
    irs_user: np.ndarray
    bs_irs: np.ndarray
    links: Links


class Probing(NamedTuple):
    """The heads are places where one user might stand, and so they do not shade each other."""

    draws: int  # that user's
    bystanders: np.ndarray  # (N - 1, 3): the other users' heads
    subbands: int = 1  # in place of the scenario's, for a model with delays


def subband_offsets_hz(bandwidth_hz: float, subbands: int) -> np.ndarray:
    """The centres of equal sub-bands, from the carrier."""
    return (np.arange(subbands) - (subbands - 1) / 2) * bandwidth_hz / subbands


def decibels(amplitude: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return 20 * np.log10(amplitude)


def quantisation_amplitude(phase_bits: np.ndarray | int) -> np.ndarray:
    """The part of an aligned panel's amplitude that is left with b-bit phases; 0 bits is continuous.

    Each element's error is uniform within half a step, and its mean cosine is sin(pi / 2^b) / (pi / 2^b).
    """
    bits = np.asarray(phase_bits, float)
    return np.where(bits > 0, np.sinc(2**-bits), 1.0)


def power_sum_db(first: np.ndarray | float, second: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(10 ** (first / 10) + 10 ** (second / 10) + 1e-300)


def fading(shape: tuple[int, ...], *key: int) -> np.ndarray:
    """CN(0, 1) draws that depend on `key` alone, so that a slot or a user never disturbs another's."""
    parts = np.random.default_rng(key).standard_normal((*shape, 2), np.float32)
    return parts.view(np.complex64)[..., 0] * np.float32(0.5**0.5)
