"""Schedules made without a solver, whose turns and beams differ in number from slot to slot."""

from dataclasses import replace

import numpy as np

from beamroom import Solution, effective_channel, open_scene
from beamroom.playback.snapshot import Snapshot
from beamroom.simulation.frames import conclude, set_up
from beamroom.solvers.settings import Settings

ALLOWED = 64
# For each slot, for each turn, who has a private beam in it.
GROUPS = ([[0], [1], [2]], [[0, 1, 2]], [[2], [0], [1, 2], [0], [1]])
ROOM = {
    "users": [{"position_m": [x, 4, 1.7]} for x in (3, 5, 7)],
    "irs.0.rows": 8,
    "irs.0.columns": 16,
    "base_station.antennas": 4,
    "video.bitrates_mbps": [0.001, 50],
    "radio.turns": ALLOWED,
}


def scheduled(problem, groups, scheme="rs"):
    """Equal turns of matched beams, padded to all that are allowed. The first turn's users hear a common stream."""
    users = problem.users
    random = np.random.default_rng(len(groups))
    phases = np.zeros((problem.turns, problem.elements))
    beams = np.zeros((problem.turns, *problem.direct.shape[:-2], problem.antennas, users + 1), complex)
    beam_user = np.full((problem.turns, users), -1)
    for turn, group in enumerate(groups):
        phases[turn] = random.uniform(0, 2 * np.pi, problem.elements)
        matched = effective_channel(problem, phases[turn])[..., group, :].conj().swapaxes(-1, -2)
        beams[turn, ..., 1 : len(group) + 1] = matched
        beams[turn, ..., 0] = matched.sum(-1) * (turn == 0)
        beams[turn] *= np.sqrt(problem.power_w * problem.subbands) / np.linalg.norm(beams[turn])
        beam_user[turn, : len(group)] = group
    listens = np.zeros((problem.turns, users), bool)
    listens[0, groups[0]] = True
    private_share = problem.requests / problem.requests.sum(1, keepdims=True)
    common_parts = listens / len(groups[0])
    bitrate_mbps = problem.bitrates_mbps[0] * problem.requests
    share = (1 - (len(groups) - 1) * problem.gap_share) / len(groups)
    return Solution(
        beams=beams,
        phases=phases,
        common_share=common_parts @ private_share,
        private_share=private_share,
        bitrate_mbps=bitrate_mbps,
        served=np.ones(users, bool),
        utility=bitrate_mbps.sum(),
        solve_seconds=0.01,
        scheme=scheme,
        turn_share=share * (np.arange(problem.turns) < len(groups)),
        beam_user=beam_user,
        listens=listens,
        common_parts=common_parts if scheme == "noum" else None,
    )


def played(subbands=4, scheme="rs", slots=GROUPS, lifted=False, **changes):
    scene = open_scene("arena", ROOM | {"radio.subbands": subbands} | changes)
    settings = Settings(scheme=scheme)
    frames = []
    for slot, groups in enumerate(slots):
        problem, setup = set_up(scene, settings, slot)
        frames.append(conclude(problem, setup, replace(scheduled(problem, groups, scheme), lifted=lifted))[0])
    return Snapshot.of(Snapshot(scene, settings, frames).history(), len(frames) - 1)
