"""The channel that each user meets, for given phases."""

import numpy as np

from beamroom.model.problem import Problem
from beamroom.numeric.compiling import numba_entry_point


@numba_entry_point
def _reflected(irs_user: np.ndarray, bs_irs: np.ndarray, phases: np.ndarray) -> np.ndarray:
    paths = np.zeros((irs_user.shape[0], bs_irs.shape[1]), np.complex128)
    for element in range(len(phases)):
        turn = complex(np.cos(phases[element]), np.sin(phases[element]))
        for n in range(paths.shape[0]):
            hop = irs_user[n, element].conjugate() * turn
            for k in range(paths.shape[1]):
                paths[n, k] += hop * bs_irs[element, k]
    return paths


def effective_channel(problem: Problem, phases: np.ndarray) -> np.ndarray:
    """The effective channel H (5), of shape (N, Nt).

    H[n] = conj(direct[n]) + (conj(irs_user[n]) * exp(1j * phases)) @ bs_irs
    """
    irs_user, bs_irs = np.ascontiguousarray(problem.irs_user), np.ascontiguousarray(problem.bs_irs)
    return problem.direct.conj() + _reflected(irs_user, bs_irs, np.array(phases, float))
