"""Small models of the panel, on which phases are cheap to climb."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from beamroom.model.channel import turn_channels
from beamroom.model.problem import Problem
from beamroom.solvers.scheduling.parts import Link

_LEFT_OUT = 0.02  # of the energy from the station to the panel, in modes that are not modelled
_SAMPLE = 128  # elements for each mode


def _planes(values: np.ndarray, real_scale: float = 1.0, imag_scale: float = 1.0) -> np.ndarray:
    planes = np.empty((*values.shape[:-1], 2, values.shape[-1]), np.float32)
    np.multiply(values.real, real_scale, out=planes[..., 0, :])
    np.multiply(values.imag, imag_scale, out=planes[..., 1, :])
    return planes


def held_link(problem: Problem, channels: np.ndarray) -> Link:
    """The link whose channels (K or 1, B, N, Nt), with the noise and the power as 1, are given."""
    _, subbands, users, antennas = channels.shape
    return Link(
        direct=np.ascontiguousarray(channels, complex),
        outgoing=np.zeros((subbands, users, 2, 0), np.float32),
        incoming=np.zeros((subbands, 0, 2, 0), np.float32),
        mixing=np.zeros((subbands, 0, antennas), complex),
        cap=float(problem.highest_rate),
        gap=float(problem.gap_share),
    )


def narrowed(link: Link) -> Link:
    """The same link in a basis of the space that its channels span, where that is smaller than the array.

    What describes a turn does not depend on the basis, so only the beams themselves must be read from the full link.
    """
    turns, _, users, antennas = link.direct.shape
    if antennas <= users + link.mixing.shape[1]:
        return link
    rows = np.concatenate((link.direct, np.broadcast_to(link.mixing, (turns, *link.mixing.shape))), 2)
    rows = np.linalg.qr(rows.mT, mode="r").mT
    return link._replace(direct=rows[:, :, :users].copy(), mixing=rows[0, :, users:].copy())


class Panel:
    """A problem's link for some users: with a sample of the elements standing for all, and then as it really is."""

    def __init__(self, problem: Problem, users: np.ndarray) -> None:
        direct, irs_user, self._bs_irs = problem.hops
        if len(users) < problem.users:
            direct, irs_user = direct[:, users], irs_user[:, users]
        self._problem = replace(problem, direct=direct, irs_user=irs_user, bs_irs=self._bs_irs)
        self._gain = np.sqrt(problem.power_w / problem.noise_w)
        self._bare = held_link(problem, self._gain * direct[None].conj())
        self.sampled = narrowed(self._bare)
        sample = _sample(problem.elements, 2 * _SAMPLE)
        incoming = self._bs_irs[:, sample].astype(complex)
        self.reflects = bool(incoming.any() and irs_user[:, :, sample].any())
        if self.reflects:
            energy, modes = np.linalg.eigh(incoming.conj().mT @ incoming)
            is_weak = np.cumsum(energy.sum(0)) <= _LEFT_OUT * energy.sum()
            self._modes = modes[..., ::-1][..., : (~is_weak).sum()]
            self._scales = float(np.abs(irs_user[:, :, sample]).max()), float(np.abs(incoming).max())
            self.sampled = self.link_of(1)

    def _link(self, elements: np.ndarray | slice) -> Link:
        """With only the strong modes of the path from the station, and scaled to suit single precision."""
        out_scale, in_scale = self._scales
        outgoing = _planes(self._problem.irs_user[:, :, elements], 1 / out_scale, -1 / out_scale)
        # Not a matrix product: BLAS would start threads for it, which wait long when the other cores are busy.
        modes = (self._modes / in_scale).astype(self._bs_irs.dtype)
        incoming = np.einsum("bla,bam->bml", self._bs_irs[:, elements], modes)
        gain = self._gain * out_scale * in_scale * self._problem.elements / outgoing.shape[-1]
        mixing = np.ascontiguousarray(gain * self._modes.conj().mT)
        return narrowed(self._bare._replace(outgoing=outgoing, incoming=_planes(incoming), mixing=mixing))

    def link_of(self, fineness: int) -> Link:
        """With that many times the smallest sample."""
        antennas, modes = self._modes.shape[1:]
        # Where nearly every mode is strong, the elements are unlike their neighbours, and a small sample is all noise.
        size = _SAMPLE * (modes**2 if modes > antennas / 2 else modes)
        return self._link(_sample(self._problem.elements, fineness * size))

    @cached_property
    def whole(self) -> Link:
        return self._link(slice(None))

    def channels(self, phases: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
        """The true channels at these phases (K, L), for the users (K, N) who are wanted in each turn."""
        return self._gain * turn_channels(self._problem, phases, wanted)


def _sample(elements: int, size: int) -> np.ndarray:
    """One element from each of `size` stretches, at places that no length of row repeats."""
    if elements <= 2 * size:
        return np.arange(elements)
    return ((np.arange(size) + np.random.default_rng(0).random(size)) * (elements / size)).astype(int)
