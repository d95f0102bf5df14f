"""The direct optimiser, which is the reference and the teacher, and a heuristic."""

import math

import torch
from torch import Tensor

from beamroom.papers.studies.digital_twin.channels import Slots
from beamroom.papers.studies.digital_twin.decisions import Outcome, Round
from beamroom.papers.studies.digital_twin.settings import System

_LEARNING_RATES = (0.08, 0.3)  # of the shares and of the phases, before their cosine decay
_AIM = 0.998  # of the deadline
_LATE_PENALTY = 10


def optimised(system: System, slots: Slots, fixed_phases: Tensor | None = None, steps: int = 150) -> Outcome:
    """Adam on the shares of CPU and power, and on the phases unless they are given. Lateness is a penalty."""
    shares = torch.zeros(2, *slots.weights.shape, requires_grad=True)
    phases = slots.pointed.clone().requires_grad_() if fixed_phases is None else fixed_phases
    fixed_gains = None if fixed_phases is None else slots.gains(fixed_phases)

    def outcome() -> Outcome:
        cpu, power = shares.softmax(-1)
        gains = slots.gains(phases) if fixed_gains is None else fixed_gains
        return Round(system, slots, phases.detach(), gains, cpu).outcome(power)

    adam = torch.optim.Adam([{"params": [shares]}, {"params": [phases]}], fused=True)
    for step in range(steps):
        for group, rate in zip(adam.param_groups, _LEARNING_RATES, strict=True):
            group["lr"] = rate * (1 + math.cos(math.pi * step / steps)) / 2
        adam.zero_grad()
        found = outcome()
        # Aiming just inside the deadline keeps those at the lowest resolution from ending just outside it.
        overdue = (found.latency_s / system.deadline_s - _AIM).relu() * (found.resolution == 1)
        (_LATE_PENALTY * overdue - found.qoe).sum().backward()
        adam.step()
    with torch.no_grad():
        return outcome()


def heuristic(system: System, slots: Slots) -> Outcome:
    """Pointed phases, equal CPU, the powers of least delay at the lowest resolution, and the best resolution."""
    ones = torch.ones_like(slots.weights)
    chosen = Round(system, slots, slots.pointed, slots.gains(slots.pointed), ones / system.users)
    return chosen.outcome(chosen.least_delay_shares(ones))
