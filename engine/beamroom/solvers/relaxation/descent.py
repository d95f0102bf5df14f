"""One path through the relaxed problem: where it stands, and the multipliers that it has learned on the way."""

import copy
from typing import NamedTuple, Self

import numpy as np

from beamroom.model import rates
from beamroom.model.objectives import Objective
from beamroom.model.streams import plain_rates
from beamroom.solvers.relaxation.blocks import alternate_on_cpu
from beamroom.solvers.relaxation.kernel import Goal, State
from beamroom.solvers.relaxation.ladder import fill_all
from beamroom.solvers.relaxation.lbfgs import climb_on_cpu
from beamroom.solvers.relaxation.slot import UNLIMITED, Plan, Slot
from beamroom.solvers.relaxation.surface import reflect


class Stage(NamedTuple):
    steps: int
    stiffness: float
    sharpness: float
    alternating: bool = False  # one block of variables after another, with `steps` for each


class Descent:
    """Methods replace arrays and never write into them, so `fork` is a shallow copy."""

    state: State

    def __init__(self, slot: Slot, point: np.ndarray, common: bool) -> None:
        self.slot = slot
        self.model = slot.model
        self.point = point
        self.common = common
        users, elements = slot.model.outgoing.shape[1:]
        self.free = np.ones(users, bool)  # these earn utility; the others are held at their target
        self.target = np.full(slot.model.tiles.shape, slot.scaled.ladder[0])
        self.price = np.zeros(slot.model.tiles.shape)  # multipliers of the targets
        self.pull = np.ones(users)  # multipliers of the common rate
        self.margin = 0.02  # multipliers converge from the infeasible side, so aim this far over each target
        self.firm = 1.0  # how much firmer than usual the lowest bitrate is held
        self.utility_weight = 1.0
        self.rate_weight = 0.0
        self.value = -np.inf
        self.first_step = 0.3
        self.open = np.arange(elements)  # the elements that are still variables
        self._phases = np.zeros(elements)

    def fork(self) -> Self:
        return copy.copy(self)

    def aim(self, objective: Objective, rate_scale: float, least_rate_weight: float = 0.0) -> Self:
        """Climb towards the objective. `rate_scale` keeps sum-rate light, so that the floors under it hold."""
        self.free = np.full(len(self.free), objective.rewards_bitrate)
        self.utility_weight = objective.utility_weight
        self.rate_weight = max(rate_scale * objective.rate_weight, least_rate_weight)
        return self

    def goal(self, stage: Stage) -> Goal:
        lowest = self.slot.scaled.ladder[0]
        # A dear target needs a firmer penalty, or its multiplier takes many rounds to build up.
        least = np.where(self.target[:, 0] == lowest, self.firm, 1) if self.firm > 1 else 1
        firmness = stage.stiffness * np.maximum(self.mean(self.price) / 1.5, least)
        return Goal(
            floor=self.target + self.margin * min(lowest, 1) + self.price / firmness[:, None],
            firmness=firmness,
            reward=self.utility_weight * self.free,
            headroom=np.where(self.free, self.slot.headroom, UNLIMITED),
            pull=self.pull,
            common=float(self.common),
            stiffness=stage.stiffness,
            sharpness=stage.sharpness,
            rate_weight=self.rate_weight,
        )

    def climb(self, *stages: Stage) -> Self:
        for stage in stages:
            goal = self.goal(stage)
            method = alternate_on_cpu if stage.alternating else climb_on_cpu
            self.arrive(goal, *method(tuple(self.model), tuple(goal), self.point, stage.steps, self.first_step))
        return self

    def arrive(self, goal: Goal, point: np.ndarray, value: float, state: State) -> None:
        """Move to the end of a climb. Updating multipliers makes soft constraints exact without stiffening them."""
        self.point = point
        self.value = value
        self.state = state
        self.price = goal.firmness[:, None] * np.maximum(goal.floor - state.bitrate, 0)
        self.pull = state.pull + 0.1 / len(self.pull)
        self.first_step = 0.03

    def fix(self, users: np.ndarray, target: np.ndarray | float) -> None:
        """Hold the masked `users` at `target`, at the price that their bits now have."""
        self.target = np.where(users[:, None], target, self.target)
        self.price = np.where(users[:, None], np.maximum(self.state.worth, 0), self.price)
        self.free = self.free & ~users

    def release(self, users: np.ndarray) -> None:
        self.target = np.where(users[:, None], self.slot.scaled.ladder[0], self.target)
        self.price = np.where(users[:, None], 0.0, self.price)
        self.free = self.free | users

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Each user's mean of `values` (N, G) over the tiles in view."""
        return (values * self.model.tiles).sum(1) / self.slot.tile_count

    @property
    def shortfall(self) -> np.ndarray:
        """For each user, the fraction of their target that is missing."""
        return self.mean(np.maximum(1 - self.state.bitrate / self.target, 0))

    @property
    def relaxed_utility(self) -> float:
        bitrate = np.minimum(self.state.bitrate, self.model.top_mbps)
        return rates.utility(np, bitrate, self.model.tiles, self.model.kappa)[0].sum() * self.slot.scaled.step_mbps

    @property
    def phases(self) -> np.ndarray:
        if not len(self.open):
            return self._phases
        phases = self._phases.copy()
        phases[self.open] = self.point[: len(self.open)] * np.float64(self.model.phase_scale)
        return phases

    @property
    def channel(self) -> np.ndarray:
        return self.slot.channel(self.phases) if len(self.open) else self.model.direct

    def hold(self, which: np.ndarray | None = None, at: np.ndarray | None = None) -> None:
        """Stop turning the open elements masked by `which` (default: all), set to `at` (default: as they stand).

        They become part of the direct channel, and cost nothing in later steps.
        """
        if not len(self.open):
            return
        which = np.ones(len(self.open), bool) if which is None else which
        self._phases, model, kept = self.phases, self.model, np.flatnonzero(~which)
        if at is not None:
            self._phases[self.open[which]] = at
        if len(kept):
            held = self._phases[self.open[which]].astype(np.float32)
            direct = model.direct + reflect(np, model.outgoing[..., which], model.incoming[..., which], held, 1.0)[0]
        else:
            direct = self.slot.channel(self._phases)
        self.model = model._replace(
            direct=direct, outgoing=model.outgoing.take(kept, 2), incoming=model.incoming.take(kept, 2)
        )
        self.point = np.concatenate((self.point[kept], self.point[len(self.open) :]))
        self.open = self.open[kept]

    def settle(self) -> Plan | None:
        """The best exact plan near this point, or None if the lowest bitrate does not fit everyone."""
        ladder = self.slot.scaled.ladder
        state = self.state
        below = ladder[np.maximum(np.searchsorted(ladder, state.bitrate + 0.1) - 1, 0)]
        target = np.where(self.free[:, None], below, self.target)
        return self.slot.settle(self.phases, self.channel, state.beams, state.common_mbps, target)

    def as_it_stands(self) -> Plan | None:
        """This point as a plan scored by its sum-rate, or None if it misses a target."""
        slot = self.slot
        scaled = self.slot.scaled
        beams = self.state.beams / np.linalg.norm(self.state.beams)
        common_rate, private_rate = plain_rates(
            self.channel, beams, np.ones(len(slot.users), bool), slot.model.rate_cap
        )
        common = np.repeat(np.maximum(self.state.common_mbps, 0), np.diff(slot.demand.edges))
        common *= common_rate / (common.sum() + 1e-300)
        wanted = slot.demand.wanted
        per_bit = scaled.mbps_per_bit
        bitrate, _ = fill_all(wanted, common[None] * per_bit, private_rate * per_bit, scaled.ladder, scaled.kappa)
        if (bitrate[wanted] < self.target.max()).any():
            return None
        return slot.plan(private_rate.sum() + (wanted * common).sum(), beams, self.phases, common)
