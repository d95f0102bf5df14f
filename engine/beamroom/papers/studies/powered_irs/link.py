"""The channels of a batch of slots, and the least power with which a decision meets both constraints."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import fading
from beamroom.papers.studies.powered_irs.settings import System
from beamroom.papers.studies.rician import from_db, line_response, rician, watts

_NEAREST_M = 0.5  # the path loss law means nothing closer in
_DIRECT, _FEED, _REFLECTED, _TARGET = range(1, 5)  # random streams


class Decision(NamedTuple):
    rho: np.ndarray  # (B,) the amplitude that is reflected; 1 - rho^2 of the power is harvested
    turns: np.ndarray  # (B, N) v = exp(j theta)
    beam: np.ndarray  # (B, M) u, of norm 1


def top_eigenvector(hermitian: np.ndarray) -> np.ndarray:
    return np.linalg.eigh(hermitian)[1][..., -1]


def dbm(power_w: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power_w) + 30


@dataclass(frozen=True, eq=False)
class Slots:
    direct: np.ndarray  # (B, M) g
    feed: np.ndarray  # (B, M, N) H, from the access point to the IRS
    cascade: np.ndarray  # (B, M, N) G = H diag(f)
    signal_w: np.ndarray  # (B,) what the receiver needs: gamma sigma^2
    surface_w: float  # what must reach the harvester: N mu / eta
    error: float

    def __len__(self) -> int:
        return len(self.direct)

    def __getitem__(self, part: slice) -> Slots:
        return replace(self, **{name: getattr(self, name)[part] for name in ("direct", "feed", "cascade", "signal_w")})

    @cached_property
    def feed_gram(self) -> np.ndarray:
        return self.feed @ self.feed.conj().mT

    @cached_property
    def feed_norm(self) -> np.ndarray:
        return np.linalg.norm(self.feed, axis=(1, 2))

    @cached_property
    def _cascade_doubt(self) -> np.ndarray:
        return self.error * np.linalg.norm(self.cascade, axis=(1, 2)) * self.feed.shape[2] ** 0.5

    @cached_property
    def feeding_beam(self) -> np.ndarray:
        """The beam that feeds the IRS best, with its first entry real."""
        beam = top_eigenvector(self.feed_gram)
        return beam * np.exp(-1j * np.angle(beam[:, :1]))

    def seen_by(self, beam: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The paths through the beam u: the direct one u^H g (B,), and those by each element, u^H G (B, N)."""
        return np.vecdot(beam, self.direct), (beam.conj()[:, None] @ self.cascade)[:, 0]

    def channel(self, rho: np.ndarray, turns: np.ndarray) -> np.ndarray:
        """The channel to the receiver (B, M): h = g + rho G v."""
        return self.direct + rho[:, None] * (self.cascade @ turns[..., None])[..., 0]

    def needs_w(self, rho: np.ndarray, channel: np.ndarray, beam: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The transmit power that the receiver needs, and that the IRS needs, under the worst channel error.

        P_snr = gamma sigma^2 / (|h^H u| - rho eps |G|_F sqrt(N))^2
        P_irs = N mu / (eta (1 - rho^2) (|H^H u| - eps |H|_F)^2),  and infinite where a bracket is not positive.
        """
        heard = np.abs(np.vecdot(beam, channel)) - rho * self._cascade_doubt
        fed = np.sqrt(np.vecdot(beam, (self.feed_gram @ beam[..., None])[..., 0]).real.clip(0))
        harvested = (1 - rho**2) * (fed - self.error * self.feed_norm).clip(0) ** 2
        with np.errstate(divide="ignore"):
            receiver_w = self.signal_w / heard.clip(0) ** 2
            irs_w = self.surface_w / harvested if self.surface_w else 0 * rho
        return receiver_w, irs_w

    def power_w(self, decision: Decision) -> np.ndarray:
        """The transmit power (B,) that meets both needs, which is what every method is charged."""
        rho, turns, beam = decision
        return np.maximum(*self.needs_w(rho, self.channel(rho, turns), beam))


def draw_slots(system: System, count: int, *key: int) -> Slots:
    """Draw `count` slots. The same key gives the same fading wherever the IRS is."""
    x, y = system.irs_m
    antennas, elements = system.antennas, system.elements
    to_irs, onward = (max(math.hypot(along, y), _NEAREST_M) for along in (x, system.receiver_m - x))

    def amplitude(distance: float, exponent: float) -> np.float64:
        return np.sqrt(from_db(system.gain_at_1m_db) * distance**-exponent)

    sight = np.outer(line_response(antennas, y / to_irs), line_response(elements, -x / to_irs).conj())
    feed = rician(sight, system.rician_db, (count, antennas, elements), *key, _FEED)
    feed = amplitude(to_irs, system.feed_exponent) * feed
    sight = line_response(elements, (system.receiver_m - x) / onward)
    reflected = rician(sight, system.rician_db, (count, 1, elements), *key, _REFLECTED)
    target_db = np.random.default_rng((*key, _TARGET)).uniform(*system.target_db, count)
    return Slots(
        amplitude(system.receiver_m, system.direct_exponent) * fading((count, antennas), *key, _DIRECT),
        feed,
        feed * amplitude(onward, system.reflected_exponent) * reflected,
        watts(system.noise_dbm) * 10 ** (target_db / 10),
        elements * system.element_uw * 1e-6 / system.efficiency,
        system.error,
    )
