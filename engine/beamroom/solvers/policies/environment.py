"""The decision process of section IV-A, for a batch of slots with the same numbers of users, antennas and elements.

Training, the demonstrations and the trained policies all run this one environment.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from beamroom.model import rates
from beamroom.solvers.policies.layers import Outcome, transition, transition_on_cpu
from beamroom.solvers.relaxation.batched import together
from beamroom.solvers.relaxation.descent import Descent
from beamroom.solvers.relaxation.kernel import Goal
from beamroom.solvers.relaxation.slot import UNLIMITED, Slot
from beamroom.solvers.settings import Settings, objective_of

_STIFFNESS, _SHARPNESS = 2.0, 8.0  # of the top of the ladder, and of the common rate's minimum
_FLOOR_MARGIN, _FLOOR_FIRMNESS = 0.35, 12.0  # the reward falls off before the first layer has to act
_RATE_SCALE, _LEAST_RATE_WEIGHT = 0.5, 0.02  # of sum-rate in the reward, as the shipped policies were trained
_SCATTER = 0.15  # of the log amplitudes at the start
_AIM = 1.03  # that layer aims this far over the lowest bitrate, since the shares move after it


class Position(NamedTuple):
    """The action of (18): all that the previous epoch chose."""

    phases: Tensor  # (B, L), in radians
    beams: Tensor  # (B, 4N + 1), the variables of `kernel.split` that set the beams
    roots: Tensor  # (B, G), of the common shares


def _goal(slot: Slot, settings: Settings, reward_weight: float) -> Goal:
    ones = np.ones(len(slot.users))
    lowest = slot.scaled.ladder[0]
    objective = objective_of(settings)
    return Goal(
        floor=np.full(slot.model.tiles.shape, lowest + _FLOOR_MARGIN * min(lowest, 1)),
        firmness=_FLOOR_FIRMNESS * ones,
        reward=reward_weight * ones * objective.utility_weight,
        headroom=slot.headroom if objective.rewards_bitrate else UNLIMITED * ones,
        pull=ones / len(ones),
        common=float(settings.scheme != "unicast"),
        stiffness=_STIFFNESS,
        sharpness=_SHARPNESS,
        rate_weight=reward_weight * max(_RATE_SCALE * objective.rate_weight, _LEAST_RATE_WEIGHT),
    )


class Environment:
    """The slots must share their ladder, kappa and window.

    traced: whether to run torch's form of the kernel, as CUDA must.
    reward_weight: the weight of the reward, against that of the penalty under the lowest bitrate.
    """

    def __init__(
        self,
        slots: Sequence[Slot],
        settings: Settings,
        device: str = "cpu",
        traced: bool = False,
        reward_weight: float = 1.0,
    ) -> None:
        self.slots = slots
        self.settings = settings
        self.device = device
        self.traced = traced or device != "cpu"
        ladder = slots[0].scaled.ladder
        self.lowest = float(ladder[0])
        self.top = float(ladder[-1])
        # Rounding down forgives no shortfall, so the cap starts at the top rung.
        models = [slot.model._replace(top_mbps=self.top + 0.6 / _STIFFNESS) for slot in slots]
        self.model, self._model_axes = together(models, device)
        self.goal, self._goal_axes = together([_goal(slot, settings, reward_weight) for slot in slots], device)
        self.tiles = self.model.tiles.float()
        self.ladder = torch.tensor(ladder, dtype=torch.float32, device=device)
        self.users, self.antennas = slots[0].model.direct.shape
        self.elements = slots[0].model.outgoing.shape[2]
        self.unit = self.top * self.tiles.sum((1, 2))  # rewards are in units of the highest utility
        if not self.traced:
            self._rows = [
                [
                    tuple(field[b].numpy() if isinstance(field, Tensor) else field for field in record)
                    for record in (self.model, self.goal)
                ]
                for b in range(len(slots))
            ]

    def _position(self, rows: Sequence[tuple[np.ndarray, np.ndarray]]) -> Position:
        split = 4 * self.users + 1
        variables = np.zeros(self.model.scale.shape, np.float32)
        for row, (_, values) in zip(variables, rows, strict=True):
            row[: len(values)] = values
        parts = np.array([phases for phases, _ in rows], np.float32), variables[:, :split], variables[:, split:]
        return Position(*(torch.from_numpy(part).to(self.device) for part in parts))

    def start(self, seeds: Sequence[int]) -> Position:
        """Equal shares, with random phases and beams (Algorithm 2). The policy gets no other help."""
        rows = []
        n = self.users
        for slot, seed in zip(self.slots, seeds, strict=True):
            random = np.random.default_rng(seed)
            model = slot.model
            scatter = (model.outgoing**2).sum(0) @ (model.incoming**2).sum((0, 1))
            reach = np.log(((np.abs(model.direct) ** 2).sum(1) + scatter).min() / n**3 + 1e-9) / 2
            amplitudes = reach - 1 + _SCATTER * random.standard_normal(n)
            twists = random.uniform(-np.pi, np.pi, n)
            beams = np.concatenate((amplitudes, np.full(n, np.log(n)), np.zeros(n), twists, [1.0]))
            rows.append((random.uniform(0, 2 * np.pi, self.elements), np.append(beams, np.ones(len(model.group_size)))))
        return self._position(rows)

    def position_of(self, descents: Sequence[Descent]) -> Position:
        return self._position([(d.phases, d.point[self.elements :] * d.model.scale) for d in descents])

    def step(self, action: Position, guarded: bool = True) -> Outcome:
        """The outcome, in single precision, with the reward and its slopes in units of the highest utility.

        guarded: whether the first layer holds the lowest bitrate.
        """
        lowest = _AIM * self.lowest * guarded
        phases = action.phases.detach()
        variables = torch.cat((action.beams.detach(), action.roots), 1).double()
        if self.traced:
            batched = torch.vmap(transition, (None, self._model_axes, self._goal_axes, None, 0, 0))
            parts = list(batched(torch, self.model, self.goal, lowest, phases, variables))
        else:
            inputs = zip(self._rows, phases.numpy(), variables.numpy(), strict=True)
            found = [transition_on_cpu(model, goal, lowest, *action) for (model, goal), *action in inputs]
            parts = [torch.from_numpy(np.array(part)) for part in zip(*found, strict=True)]
        outcome = Outcome(*(part if part.is_complex() else part.float() for part in parts))
        unit = self.unit
        return outcome._replace(
            reward=outcome.reward / unit, slope=outcome.slope / unit[:, None], field=outcome.field / unit[:, None, None]
        )

    def sum_rate(self, outcome: Outcome) -> Tensor:
        """The first term of (39), in bit/s/Hz."""
        private_sinr = rates.sinrs(*torch.vmap(rates.received_parts, (None, 0))(torch, outcome.power))[1]
        common = (self.tiles * outcome.common_mbps[:, None]).sum((1, 2)) / self.model.mbps_per_bit
        return rates.rate(torch, private_sinr).clamp(max=self.model.rate_cap).sum(1) + common

    def rounded(self, bitrate: Tensor) -> tuple[Tensor, Tensor]:
        """For bitrates (..., B, N, G) rounded down: the utility in the reward's unit, and who has the lowest rung."""
        rung = torch.bucketize(bitrate.contiguous(), self.ladder, right=True) - 1
        tiles = self.tiles.expand_as(bitrate)
        fits = ((rung >= 0) | (self.tiles == 0)).all(-1)
        earned = rates.utility(torch, self.ladder[rung].flatten(0, -2), tiles.flatten(0, -2), self.model.kappa)[0]
        return (earned.view_as(fits) * fits).sum(-1) / self.unit, fits
