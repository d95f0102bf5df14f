"""A user's gain across the band."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import decibels, subband_offsets_hz
from beamroom.link_budget.frame_channels import channels_of
from beamroom.link_budget.serving import serving
from beamroom.model.channel import effective_channel
from beamroom.model.problem import Problem
from beamroom.simulation.frames import Frame


class BandGain(NamedTuple):
    """Power gains (B,) in dB at the sub-bands' centres, as means over the antennas; -inf where there is no path."""

    offsets_mhz: np.ndarray  # from the carrier
    room_db: np.ndarray  # without the IRS
    irs_db: np.ndarray  # by way of the IRS alone, at the turn's phases
    total_db: np.ndarray  # the two, added with their phases


def mean_gain_db(channel: np.ndarray) -> np.ndarray:
    """The power gain from one antenna, for a channel (..., Nt)."""
    return decibels(np.sqrt(np.mean(np.abs(channel.astype(complex)) ** 2, -1)))


def squint_db(truth: Problem, user: int) -> np.ndarray:
    """(B,) what the IRS loses in each sub-band, once it is aimed at the user in the middle one."""
    _, irs_user, bs_irs = truth.hops
    paths = irs_user[:, user].conj().astype(complex) * bs_irs[:, :, 0]
    aligned = np.abs(paths).sum(1)
    if not aligned.all():
        return np.zeros(truth.subbands)
    aim = np.exp(-1j * np.angle(paths[truth.subbands // 2]))
    return decibels(aligned) - decibels(np.abs((paths * aim).sum(1)))


def _phases(frame: Frame, user: int, turn: int | None) -> np.ndarray:
    schedule = frame.schedule
    if not len(schedule.share):
        return np.zeros(frame.scene.size.elements)
    if turn is None:
        is_served = (schedule.has_beam | schedule.has_common)[:, user]
        turn = int((schedule.share * is_served).argmax())
    return schedule.phases[turn]


def band_gain(frame: Frame, user: int, turn: int | None = None) -> BandGain:
    """The gains on the true channels, in a turn of `frame.schedule`: by default the longest that serves the user."""
    truth = channels_of(frame).truth
    direct, irs_user, bs_irs = truth.hops
    alone = replace(truth, direct=direct[:, [user]], irs_user=irs_user[:, [user]], bs_irs=bs_irs)
    total = effective_channel(alone, _phases(frame, user, turn))[:, 0]
    antennas = serving(frame, truth, user).antennas
    total, room = total[:, :antennas], direct[:, user, :antennas].conj()
    offsets_mhz = subband_offsets_hz(truth.bandwidth_hz, truth.subbands) / 1e6
    return BandGain(offsets_mhz, mean_gain_db(room), mean_gain_db(total - room), mean_gain_db(total))
