"""The demonstration replay, which `ao` fills, and the imitation loss (26 to 29)."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from beamroom.solvers.paper import ao
from beamroom.solvers.policies.environment import Environment, Position
from beamroom.solvers.policies.ravnet import Actor
from beamroom.solvers.policies.state import State, act, arrive, by_user, observe, rollout
from beamroom.training.random_rooms import SEED_LIMIT

SLOTS = 8  # in a demonstration
_ITERATIONS = 10  # `ao` has nearly converged by then, and its last reward stands for the epochs that are left


class Demonstration(NamedTuple):
    environment: Environment
    states: list[State]  # each one's position is what `ao` chose in the one before


def random_start(environment: Environment, random: np.random.Generator) -> State:
    seeds = random.integers(SEED_LIMIT, size=len(environment.slots)).tolist()
    return arrive(environment, environment.start(seeds))


def demonstrate(environment: Environment, random: np.random.Generator) -> Demonstration:
    """Record the iterations of `ao` from random starts, as if an actor had chosen them."""
    states = [random_start(environment, random)]
    starts = states[0].position.phases.cpu().numpy()
    runs = [
        ao.iterations(slot, environment.settings, phases)
        for slot, phases in zip(environment.slots, starts, strict=True)
    ]
    for descents in islice(zip(*runs, strict=True), _ITERATIONS):
        before = states[-1].position
        chosen = environment.position_of(descents)
        # Angles go the short way round, so that the move is one that the actor could make.
        beams = chosen.beams.clone()
        twists = slice(3 * environment.users, 4 * environment.users)
        beams[:, twists] = before.beams[:, twists] + _wrapped(beams - before.beams)[:, twists]
        action = Position(before.phases + _wrapped(chosen.phases - before.phases), beams, chosen.roots)
        states.append(arrive(environment, action, states[-1]))
    return Demonstration(environment, states)


def _wrapped(angles: Tensor) -> Tensor:
    return torch.remainder(angles + torch.pi, 2 * torch.pi) - torch.pi


@torch.no_grad()
def teacher_leads(demonstration: Demonstration, epoch: int, actor: Actor, epochs: int, discount: float) -> Tensor:
    """Mark the slots (B,) where `ao` does better than the actor from this epoch on, which is the filter of (29).

    That is where sum_t gamma^t (r_ao,t - r_actor,t) > 0: the return (28) less the return (27).
    """
    environment, states = demonstration
    lead = torch.zeros_like(states[0].outcome.reward)
    for own in rollout(environment, actor, states[epoch], epochs - epoch):
        taught = states[min(own.epoch, len(states) - 1)]
        lead += discount**own.epoch * (taught.outcome.reward - own.outcome.reward)
    return lead > 0


def distance(demonstration: Demonstration, epoch: int, actor: Actor) -> Tensor:
    """For each slot (B,), the mean square between the actor's action and `ao`'s, which is the loss (26)."""
    environment, states = demonstration
    own = act(states[epoch], actor(observe(environment, states[epoch])))
    taught = states[epoch + 1].position
    beams = by_user(own.beams - taught.beams, environment.users).square().mean((1, 2))
    return beams + (own.phases - taught.phases).square().sum(1) / max(environment.elements, 1)
