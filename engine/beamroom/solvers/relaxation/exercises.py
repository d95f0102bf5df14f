"""Calls of each compiled entry point on a tiny slot, from which `numeric.warm_up` compiles them."""

import numpy as np

from beamroom.model.channel import effective_channel
from beamroom.model.problem import Problem
from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.duality import private_beams
from beamroom.solvers.relaxation.finish import finish
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.relaxation.starts import begin


def tiny_problem(dtype: type = np.complex64) -> Problem:
    """Two users, antennas, elements and tiles."""
    ones: np.ndarray = np.ones((2, 2), dtype)
    return Problem(
        direct=ones + np.eye(2, dtype=dtype),
        irs_user=ones,
        bs_irs=ones,
        requests=ones == 1,
        power_w=1,
        noise_w=1e-2,
        bandwidth_hz=1e9,
        window_s=0.01,
        tile_s=1,
        kappa=10,
        bitrates_mbps=np.ones(1),
        tile_rows=1,
        tile_columns=2,
    )


def tiny_slot(dtype: type = np.complex64) -> Slot:
    return Slot(Scaled(tiny_problem(dtype)), np.arange(2))


def _climb(stage: Stage) -> None:
    slot = tiny_slot()
    Descent(slot, np.ones(2 + len(slot.model.scale), np.float32), True).climb(stage)


def climbing() -> None:
    _climb(Stage(steps=1, stiffness=1.0, sharpness=1.0))


def alternating() -> None:
    _climb(Stage(steps=1, stiffness=1.0, sharpness=1.0, alternating=True))


def starting_and_finishing() -> None:
    phases = np.zeros(2)
    for dtype in (np.complex64, np.complex128):
        slot = tiny_slot(dtype)
        channel = effective_channel(slot.scaled.problem, phases)
    begin(slot, True)
    private_beams(channel, np.ones(2))
    plan = slot.settle(phases, channel, np.ones((2, 3), complex), np.ones(1), np.ones((2, 1)))
    finish(slot.scaled.problem, plan, "rs", 0)
