"""Latency and QoE of a decision, and the powers and the cap that complete one. Resolutions run from 1 to 2."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from beamroom.papers.studies.digital_twin.channels import Slots
from beamroom.papers.studies.digital_twin.settings import System
from beamroom.papers.studies.rician import watts

_REPLY_MBIT = 8.0  # s, for each unit of resolution
_RENDER_GIGACYCLES = 0.4  # xi c, likewise
_FIXED_POINT_STEPS = 12
_LATE_COST_PER_S = 2.0  # delta
_SAFE = 0.9999  # of the deadline, so that rounding makes nobody late


class Outcome(NamedTuple):
    phases: Tensor  # (..., N)
    resolution: Tensor  # (..., K), as are the rest
    cpu_shares: Tensor
    power_shares: Tensor
    upload_s: Tensor
    render_s: Tensor
    download_s: Tensor
    qoe: Tensor
    late: Tensor
    reward: Tensor  # (...,)

    @property
    def latency_s(self) -> Tensor:
        return self.upload_s + self.render_s + self.download_s


class Round:
    """A batch of slots once the phases and the CPU are chosen. Powers are shares of the budget."""

    def __init__(self, system: System, slots: Slots, phases: Tensor, gains: Tensor, cpu_shares: Tensor) -> None:
        self.system = system
        self.weights = slots.weights
        self.phases = phases
        self.cpu_shares = cpu_shares
        self.upload_s = slots.upload_mbit / self._mbps(watts(system.uplink_dbm) * gains[..., 0, :])
        self._unit_render_s = _RENDER_GIGACYCLES / (system.cpu_ghz * cpu_shares)
        self._snr = watts(system.power_dbm) * gains[..., 1, :]  # with the whole budget
        self._spare_s = _SAFE * system.deadline_s - self.upload_s

    def _mbps(self, snr: Tensor) -> Tensor:
        return self.system.bandwidth_mhz / math.log(2) * snr.log1p()

    def outcome(self, power_shares: Tensor, resolution: Tensor | None = None) -> Outcome:
        """Work out the latency and the QoE: w log2(E) + (1 - w) (1 - latency / deadline), for the resolution E.

        The resolution is capped at what meets the deadline. Without one, each user gets the best there is.
        """
        deadline_s = self.system.deadline_s
        weights = self.weights
        unit_download_s = _REPLY_MBIT / self._mbps(power_shares * self._snr)
        unit_s = self._unit_render_s + unit_download_s
        if resolution is None:
            resolution = weights * deadline_s / ((1 - weights) * math.log(2) * unit_s)
        resolution = resolution.minimum(self._spare_s / unit_s).clamp(1, 2)
        latency_s = self.upload_s + resolution * unit_s
        qoe = weights * resolution.log2() + (1 - weights) * (1 - latency_s / deadline_s)
        late = latency_s > deadline_s
        parts = self.upload_s, resolution * self._unit_render_s, resolution * unit_download_s
        reward = (qoe - _LATE_COST_PER_S * deadline_s * late).sum(-1)
        return Outcome(self.phases, resolution, self.cpu_shares, power_shares, *parts, qoe, late, reward)

    def least_delay_shares(self, resolution: Tensor) -> Tensor:
        """Minimises sum (1 - w) E / Rd, by a fixed point at which every user's slope is the same."""
        shares = torch.full_like(self._snr, 1 / self.system.users)
        for _ in range(_FIXED_POINT_STEPS):
            snr = shares * self._snr
            shares = shares * ((1 - self.weights) * resolution * self._snr / (1 + snr)).sqrt() / snr.log1p()
            shares = shares / shares.sum(-1, keepdim=True)
        return shares

    def water_filled_shares(self, resolution: Tensor) -> Tensor:
        """The paper's closed form above the floors that meet the deadline, or the least delay if those do not fit."""
        slack_s = self._spare_s - resolution * self._unit_render_s
        nats = _REPLY_MBIT * resolution * math.log(2) / (self.system.bandwidth_mhz * slack_s)
        floors = torch.where(slack_s > 0, nats.expm1() / self._snr, torch.inf).double()
        # The total is the largest of the lines on which the m users who are first to rise share what is left.
        depth = 1 / self._snr.double()
        rises_at = (floors + depth).sort(-1).values
        spare = 1 - floors.sum(-1, keepdim=True)
        level = ((spare + rises_at.cumsum(-1)) / torch.arange(1, self.system.users + 1)).amin(-1, keepdim=True)
        return torch.where(spare >= 0, floors.maximum(level - depth).float(), self.least_delay_shares(resolution))


def completed(system: System, slots: Slots, actions: Tensor) -> Outcome:
    """Complete learners' actions (..., 2 N + 2 K) by zero forcing and water-filling.

    An action is cos theta, sin theta, 2 (E - 1.5) for the resolutions E, and 3 ln(K f / C) for the CPU shares f / C.
    """
    cosines, sines, sharpness, cpu = actions.split([system.elements] * 2 + [system.users] * 2, -1)
    phases = sines.atan2(cosines)
    resolution = (1.5 + sharpness / 2).clamp(1, 2)
    chosen = Round(system, slots, phases, slots.gains(phases), (cpu / 3).softmax(-1))
    return chosen.outcome(chosen.water_filled_shares(resolution), resolution)


def action_of(outcome: Outcome) -> Tensor:
    """The action that `completed` would take for an outcome's phases, resolutions and CPU shares.

    Phases are taken from the first element's: their shared turn follows the fading, which no learner sees.
    """
    phases = outcome.phases - outcome.phases[..., :1]
    cpu = 3 * (outcome.cpu_shares * outcome.cpu_shares.shape[-1]).log()
    return torch.cat((phases.cos(), phases.sin(), 2 * (outcome.resolution - 1.5), cpu), -1)


def state_of(system: System, slots: Slots) -> Tensor:
    """(..., 4 K): w, D, and the log SNR each way at theta = 0 and equal powers, each near zero mean and unit size."""
    powers = torch.tensor([[watts(system.uplink_dbm)], [watts(system.power_dbm) / system.users]])
    log_snr = (powers * slots.gains(torch.zeros_like(slots.pointed))).log().flatten(-2)
    return torch.cat(((slots.weights - 0.5) / 0.23, (slots.upload_mbit - 4.4) / 2.1, (log_snr - 3.3) / 1.3), -1)


def joined(outcomes: list[Outcome], axis: int) -> Outcome:
    return Outcome(*(torch.cat(parts, axis) for parts in zip(*outcomes, strict=True)))
