"""A schedule that needs no solver: each user has one turn, with the panels and a matched beam aimed at them."""

import numpy as np

from beamroom import Solution
from beamroom.simulation.frames import conclude, set_up
from beamroom.solvers.settings import Settings


def round_robin(scene, slot=0):
    """The frame. User n has turn n, and later turns are longer. One more turn is allowed for, and not used."""
    problem, setup = set_up(scene, Settings(), slot)
    direct, irs_user, bs_irs = problem.hops
    users, tiles = problem.requests.shape
    middle = problem.subbands // 2
    phases = -np.angle(irs_user[middle].conj() * bs_irs[middle, :, 0]) % (2 * np.pi)
    channels = direct.conj() + (irs_user.conj() * np.exp(1j * phases)) @ bs_irs
    beams = np.zeros((users, problem.subbands, problem.antennas, 2), complex)
    beams[..., 1] = (channels.conj() / np.linalg.norm(channels, axis=2, keepdims=True)).transpose(1, 0, 2)
    beams *= np.sqrt(problem.power_w)
    weights = 10 + np.arange(users)
    shares = weights / weights.sum() * (1 - (users - 1) * problem.gap_share)

    def padded(by_turn):
        return np.concatenate((by_turn, np.zeros_like(by_turn[:1])))

    solution = Solution(
        beams=padded(beams if problem.subbands > 1 else beams[:, 0]),
        phases=padded(phases),
        common_share=np.zeros((users + 1, tiles)),
        private_share=problem.requests / problem.requests.sum(1, keepdims=True),
        bitrate_mbps=problem.requests * problem.bitrates_mbps[0],
        served=np.ones(users, bool),
        utility=problem.requests.sum() * problem.bitrates_mbps[0],
        solve_seconds=1e-3,
        scheme="tdma",
        turn_share=padded(shares),
        beam_user=np.append(np.arange(users), -1)[:, None],
        listens=np.zeros((users + 1, users), bool),
    )
    return conclude(problem, setup, solution)[0]
