"""Beams and phases for groups of users, within a standard's limits. The noise and the power are both 1."""

from typing import NamedTuple

import numpy as np

from beamroom.model import rates
from beamroom.model.air import Air, eirp
from beamroom.model.channel import turn_channels
from beamroom.model.problem import Problem, nearest_steps
from beamroom.model.schedule import Schedule

_AIMING_ROUNDS = 3
_UNDER_THE_LIMIT = 1 - 1e-9
_CLEARANCE = 1.02  # over a threshold, since an effective SINR is not quite in proportion to the power


class Candidates(NamedTuple):
    """Turns that might be used, with the channels (K, B, N, Nt) at their phases. Their shares are not yet set."""

    schedule: Schedule
    channels: np.ndarray


def within_limits(problem: Problem, beams: np.ndarray) -> np.ndarray:
    """Each turn's beams (K, B, Nt, S), as strong as the power and the limit on EIRP allow."""
    assert problem.standard
    power = (beams.real**2 + beams.imag**2).sum((2, 3)).mean(1)
    radiated = eirp(beams, problem.antennas) * problem.power_w / problem.standard.eirp_w
    return beams * np.sqrt(_UNDER_THE_LIMIT / (np.maximum(power, radiated) + 1e-300))[:, None, None, None]


def zero_forcing(problem: Problem, channels: np.ndarray, levelling: float) -> np.ndarray:
    """Regularised beams (K, B, Nt, S), for groups whose channels are (K, B, S, Nt).

    levelling: from 0, which gives the members equal power, to 1, which gives them equal signals.
    """
    size = channels.shape[2]
    beams = channels
    if size > 1:
        gram = channels @ channels.conj().mT
        strongest = np.abs(gram).max((2, 3), keepdims=True)
        beams = np.linalg.solve(gram + (size + 1e-12 * strongest) * np.eye(size), channels)
    beams = beams / np.sqrt((beams.real**2 + beams.imag**2).sum(3, keepdims=True) + 1e-300)
    if levelling and size > 1:
        log_signal = np.log(np.abs(np.vecdot(beams, channels)) + 1e-30).mean(1, keepdims=True)
        beams = beams * np.exp(levelling * (log_signal.min(2, keepdims=True) - log_signal))[..., None]
    return within_limits(problem, beams.conj().mT)


def _capacities(channels: np.ndarray, beams: np.ndarray) -> np.ndarray:
    received = channels @ beams
    power = received.real**2 + received.imag**2
    own = power.diagonal(0, 2, 3)
    return rates.rate(np, own / (power.sum(3) - own + 1)).mean(1)


def group_phy_mbps(air: Air, channels: np.ndarray, beams: np.ndarray) -> np.ndarray:
    """(K, S) each member's PHY rate."""
    return air.table.phy_mbps[air.row_for(_capacities(channels, beams))]


def _with_spare_power_moved(problem: Problem, channels: np.ndarray, beams: np.ndarray) -> np.ndarray:
    """The beams, with the power that each has beyond its MCS given to those nearest to their next, where that pays."""
    air = Air(problem)
    needed = np.expm1(rates.LN2 * air.table.capacity / (1 - problem.rate_margin)) * _CLEARANCE
    capacity = _capacities(channels, beams)
    row = air.row_for(capacity)
    sinr = np.expm1(rates.LN2 * capacity) + 1e-30
    to_keep, to_rise = needed[row] / sinr, needed[np.minimum(row + 1, len(needed) - 1)] / sinr  # factors on the power
    place = np.where(to_rise > 1, to_rise, np.inf).argsort(1).argsort(1)
    rising = np.arange(row.shape[1] + 1)[:, None, None]  # in each trial, how many
    factors = np.where(place < rising, to_rise, to_keep).clip(1e-12, 1e12)
    factors[0] = 1
    trials = within_limits(problem, np.concatenate(beams * np.sqrt(factors)[:, :, None, None])).reshape(
        -1, *beams.shape
    )
    phy_mbps = group_phy_mbps(air, np.tile(channels, (len(trials), 1, 1, 1)), np.concatenate(trials))
    phy_mbps = phy_mbps.reshape(len(trials), *row.shape)
    best = np.where((phy_mbps >= phy_mbps[0]).all(2), phy_mbps.sum(2), -1).argmax(0)
    return trials[best, np.arange(len(best))]


def _pulls(problem: Problem) -> np.ndarray:
    """(N, L) each user's pull on each element: its best phase, and how far their log SNR depends on that."""
    direct, outgoing, incoming = (hop[problem.subbands // 2] for hop in problem.hops)
    scale = np.sqrt(problem.power_w / problem.stream_noise_w)
    direct, outgoing = (scale * direct).conj().astype(np.complex64), (scale * outgoing).conj().astype(np.complex64)
    incoming = np.ascontiguousarray(incoming.T, np.complex64)
    channel = direct + np.abs(outgoing).mean(1, keepdims=True) * incoming[:, len(incoming.T) // 2]
    for _ in range(_AIMING_ROUNDS):
        beam = channel.conj() / (np.linalg.norm(channel, axis=1, keepdims=True) + 1e-30)
        bearing = np.exp(1j * np.angle((direct * beam).sum(1, keepdims=True)))
        pull = bearing * (outgoing * (beam @ incoming)).conj()
        channel = direct + (outgoing * pull / (np.abs(pull) + 1e-30)) @ incoming.T
    return pull / (np.linalg.norm(channel, axis=1, keepdims=True) + 1e-30)


class Beamformer:
    """Makes the turn of any group of a problem's users."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._gain = np.sqrt(problem.power_w / problem.stream_noise_w)
        self._pulls = _pulls(problem) if problem.elements else np.zeros((problem.users, 0))

    def channels(self, phases: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return self._gain * turn_channels(self.problem, phases, wanted)

    def turns(self, groups: list[list[int]], levelling: float = 0.0) -> Candidates:
        problem = self.problem
        sizes = np.array(list(map(len, groups)))
        beam_user = np.full((len(groups), sizes.max()), -1)
        is_member = np.zeros((len(groups), problem.users), bool)
        for k, group in enumerate(groups):
            beam_user[k, : len(group)] = group
            is_member[k, group] = True
        pulls = np.array([self._pulls[group].sum(0) for group in groups])
        phases = nearest_steps(np.angle(pulls).astype(float), problem.phase_bits)
        channels = self.channels(phases, is_member)
        beams = np.zeros((len(groups), problem.subbands, problem.antennas, sizes.max() + 1), complex)
        for size in set(sizes.tolist()):
            [alike] = np.nonzero(sizes == size)
            own = np.take_along_axis(channels[alike], beam_user[alike, None, :size, None], 2)
            found = zero_forcing(problem, own, levelling)
            beams[alike, :, :, 1 : size + 1] = _with_spare_power_moved(problem, own, found) if size > 1 else found
        unset = np.zeros(0)
        return Candidates(Schedule(unset, beams, beam_user, np.zeros_like(is_member), phases, unset), channels)
