"""One more of each kind of thing. Each is all that its new file would hold, and a test adds the line that lists it."""

from dataclasses import replace

import numpy as np

import beamroom
from beamroom.channels.links import Channels, Links
from beamroom.channels.room_model import RoomModel
from beamroom.model.objectives import Objective
from beamroom.solvers.solver import Solver


def zero_forcing(problem, settings):
    channel = beamroom.effective_channel(problem, np.zeros(len(problem.bs_irs)))
    beams = np.column_stack((np.zeros(channel.shape[1]), np.linalg.pinv(channel)))
    solution = beamroom.complete(problem, beams * np.sqrt(problem.power_w) / np.linalg.norm(beams))
    return replace(solution, scheme=settings.scheme)


def load(settings):
    return zero_forcing


SOLVER = Solver("zero-forcing", "toys:load", schemes=("unicast",), most_elements=8)

MOSTLY_RATE = Objective(
    "mostly-rate",
    metric="sum_rate",
    value=lambda figures: 0.01 * figures.utility + 5 * figures.sum_rate,
    utility_weight=0.01,
    rate_weight=1.0,
)


class FlatModel(RoomModel):
    """Each user has an antenna of their own, at -80 dB, and no panel is heard."""

    def channels(self, poses, slot, probing=None):
        users, antennas = len(poses.head_m), self.scenario.base_station.antennas
        elements = self.scenario.elements
        return Channels(
            direct=1e-4 * np.eye(users, antennas, dtype=np.complex64),
            irs_user=np.zeros((users, elements), np.complex64),
            bs_irs=np.zeros((elements, antennas), np.complex64),
            links=Links.unobstructed(np.full(users, 1e-4), np.zeros((users, len(self.scenario.irs)))),
        )
