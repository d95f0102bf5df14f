"""Small models of the panel, on which phases are cheap to climb."""

import numpy as np

from beamroom.model.problem import Problem
from beamroom.solvers.scheduling.parts import Link

_LEFT_OUT = 0.02  # of the energy from the station to the panel, in modes that are not modelled
_MOST_MODES = 6


def _planes(values: np.ndarray) -> np.ndarray:
    planes = np.empty((*values.shape[:-1], 2, values.shape[-1]), np.float32)
    planes[..., 0, :] = values.real
    planes[..., 1, :] = values.imag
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


def sampled_link(problem: Problem, users: np.ndarray, size: int) -> Link:
    """The link with about `size` elements that stand for all, and only the strong modes of the path to them."""
    direct, irs_user, bs_irs = problem.hops
    gain = np.sqrt(problem.power_w / problem.noise_w)
    bare = held_link(problem, gain * direct[None, :, users].conj())
    elements = problem.elements
    if elements <= size:
        sample = np.arange(elements)
    else:  # one from each stretch, at a place that no row length repeats
        sample = ((np.arange(size) + np.random.default_rng(0).random(size)) * (elements / size)).astype(int)
    outgoing = irs_user[:, :, sample][:, users].conj()
    incoming = bs_irs[:, sample].astype(complex)
    if not (outgoing.any() and incoming.any()):
        return bare
    energy, modes = np.linalg.eigh(incoming.conj().mT @ incoming)
    weak = np.cumsum(energy.sum(0)) <= _LEFT_OUT * energy.sum()
    modes = modes[..., ::-1][..., : min(int((~weak).sum()), _MOST_MODES)]
    incoming = (incoming @ modes).mT
    out_scale = np.abs(outgoing).max()
    in_scale = np.abs(incoming).max()
    return bare._replace(
        outgoing=_planes(outgoing / out_scale),
        incoming=_planes(incoming / in_scale),
        mixing=np.ascontiguousarray(modes.conj().mT * (gain * out_scale * in_scale * elements / len(sample))),
    )
