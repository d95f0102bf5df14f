"""What the networks see of the state (17), and what their outputs mean as an action (18).

Nothing here depends on the order of users, tiles or elements, or on an arbitrary phase reference. So one network
serves every size of room.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from beamroom.solvers.policies.environment import Environment, Position
from beamroom.solvers.policies.layers import Outcome

KINDS = 5  # of beam variable for a user: amplitude, load, lift, twist, and the common gain that all share
USER_FEATURES = 7 * KINDS + 32
TILE_FEATURES = 6
USER_OUTPUTS = 5 * KINDS
PHASE_OUTPUTS = 4
ACTIONS = USER_OUTPUTS + PHASE_OUTPUTS
_UNGUARDED = 14  # epochs. A random start is so far from feasible that projecting it only misleads the learner.
_TINY = 1e-12


class Observation(NamedTuple):
    radio: Tensor  # (B, N, USER_FEATURES), in the place of S1
    tiles: Tensor  # (B, N, G, TILE_FEATURES), in the place of S2
    weights: Tensor  # (B, N, G): each group's part of the user's view


class State(NamedTuple):
    epoch: int
    position: Position
    outcome: Outcome
    beam_step: Tensor  # (B, N, KINDS): the move that led here
    phase_step: Tensor  # (B, L)
    slope: Tensor  # (B, N, KINDS)
    history: Tensor  # (B, N, KINDS, 4): running means of the slope, its square, its squared change, the squared step
    directions: Tensor  # (B, 2, L): the phases' slope, and the turn that would align each element
    trend: Tensor  # (B, 7): how the reward and the phases' slope are changing


def by_user(variables: Tensor, users: int) -> Tensor:
    """(B, 4N + 1 or more) as (B, N, KINDS)."""
    own = variables[:, : 4 * users].unflatten(1, (4, users)).transpose(1, 2)
    return torch.cat((own, variables[:, 4 * users, None, None].expand(-1, users, 1)), 2)


def _cosine(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(1) / (a.norm(dim=1) * b.norm(dim=1) + _TINY)


def arrive(environment: Environment, action: Position, before: State | None = None) -> State:
    """The state that follows `action`. Gradients pass straight through the constraint layers."""
    epoch = before.epoch + 1 if before else 0
    outcome = environment.step(action, epoch >= _UNGUARDED)
    users = environment.users
    beams = action.beams + (outcome.variables[:, : 4 * users + 1] - action.beams.detach())
    position = Position(action.phases, beams, outcome.variables[:, 4 * users + 1 :])
    previous = before.position if before else position
    beam_step = by_user(action.beams - previous.beams, users)
    phase_step = action.phases - previous.phases
    if before is None:
        beam_step = 0 * beam_step

    slope = by_user(outcome.slope, users) * users
    step = beam_step.detach()
    change = slope - before.slope if before else slope
    latest = torch.stack((slope, slope**2, change**2, step**2), -1)
    history = torch.lerp(before.history, latest, 0.3) if before else latest

    worth, against = outcome.field.unbind(1)
    size = torch.hypot(worth, against)
    count = max(environment.elements, 1)
    total = size.sum(1) + _TINY
    directions = torch.stack((-against * (count / total)[:, None], torch.atan2(-against, worth + _TINY * 1e-6)), 1)
    turned = phase_step.detach()
    earlier = before
    trend = (
        torch.asinh(300 * (outcome.reward - earlier.outcome.reward if earlier else 0 * total)) / 3,
        _cosine(directions[:, 0], turned),
        _cosine(directions[:, 0], (earlier.directions if earlier else directions)[:, 0]),
        worth.sum(1) / total,
        torch.log(against.abs().sum(1) / total + 1e-3) / 3,
        torch.log(total + 1e-4) / 4,
        torch.log(turned.norm(dim=1) / count**0.5 + 1e-3) / 3,
    )
    return State(epoch, position, outcome, beam_step, phase_step, slope, history, directions, torch.stack(trend, 1))


def observe(environment: Environment, state: State) -> Observation:
    outcome = state.outcome
    tiles = environment.tiles
    users = environment.users
    top = environment.top
    count = tiles.sum(2, keepdim=True)
    weights = tiles / count
    viewers = (tiles > 0).sum(1, keepdim=True).clamp(min=1).expand_as(tiles)
    bitrate = outcome.bitrate
    common = outcome.common_mbps[:, None].expand_as(tiles)
    lowest = environment.lowest
    by_tile = (
        (common / top).clamp(max=2),
        ((bitrate - common) / top).clamp(-1, 2),
        torch.tanh(bitrate - lowest),
        torch.tanh((bitrate - top) / 2),
        torch.asinh(outcome.worth),
        1 / viewers,
    )
    tile_features = torch.stack(by_tile, -1)

    mean, square, change, moved = state.history.unbind(-1)
    scale = square.sqrt() + 1e-6
    step = state.beam_step.detach()
    by_variable = (
        state.slope / scale,
        mean / scale,
        torch.log(scale) / 4 + 1,
        torch.log(change.sqrt() / (moved.sqrt() + 1e-3) + 1e-5) / 4,
        step / (moved.sqrt() + 1e-4),
        torch.log(moved + 1e-7) / 6 + 1,
        torch.tanh(state.slope * step / (scale * (moved.sqrt() + 1e-4))),
    )
    power = outcome.power
    spent = (outcome.beams.real**2 + outcome.beams.imag**2).sum(1).float()
    own = power[:, :, 1:].diagonal(dim1=1, dim2=2)
    leaks = power[:, :, 1:] * (1 - torch.eye(users, device=power.device))
    rest = 1 + leaks.sum(2)
    decodable = torch.log1p(power[:, :, 0] / (own + rest))
    part = spent / spent.sum(1, keepdim=True)
    variables = by_user(state.position.beams.detach(), users)
    by_link = (
        torch.log(own / rest + 1e-3) / 5,
        torch.log(rest) / 3,
        torch.log1p(leaks.sum(1)) / 3,
        decodable / 5,
        torch.tanh(decodable - decodable.amin(1, keepdim=True)),
        torch.log(part[:, 1:] * users + 1e-6) / 4,
        torch.log(part[:, :1] + 1e-6).expand(-1, users) / 4,
        torch.log(outcome.overlap.abs() + 1e-7) / 6,
        (outcome.pull * users).sqrt(),
        variables[..., 0] / 5,
        variables[..., 1] / 5,
        variables[..., 2] + variables[..., 4] / 3,
        torch.log(count[..., 0] * top / environment.model.mbps_per_bit) / 2,
        (tiles / viewers).sum(2) / count.mean(1),
    )
    room = (
        min(state.epoch / 50, 1),
        0.7**state.epoch,
        math.log(users / 6),
        math.log(environment.antennas / users),
        math.log1p(environment.elements) / 5,
    )
    shared = torch.cat((state.trend, state.trend.new_tensor(room).expand(len(tiles), -1)), 1)
    radio = torch.cat(
        (
            *by_variable,
            torch.stack(by_link, -1),
            (weights[..., None] * tile_features).sum(2),
            shared[:, None].expand(-1, users, -1),
        ),
        2,
    )
    return Observation(radio.nan_to_num().clamp(-5, 5), tile_features.nan_to_num(), weights)


def act(state: State, outputs: Tensor) -> Position:
    """Outputs (B, N, ACTIONS) in [-1, 1] weigh a few directions of travel, whose number is the same for any L."""
    mean, square = state.history[..., 0], state.history[..., 1]
    size, along, averaged, free, onward = outputs[..., :USER_OUTPUTS].unflatten(2, (5, KINDS)).unbind(2)
    drive = (along * state.slope + averaged * mean) / (square.sqrt() + 1e-6) + free
    step = 2 * torch.tanh((0.2 * torch.exp(2.5 * size) * drive + 1.2 * onward * state.beam_step) / 2)
    beams = torch.cat((step[..., :4].transpose(1, 2).flatten(1), step[..., 4].mean(1, keepdim=True)), 1)

    size, along, aligning, onward = outputs[..., USER_OUTPUTS:].mean(1)[..., None].unbind(1)
    drive = along * state.directions[:, 0] + aligning * state.directions[:, 1]
    turn = 3 * torch.tanh((0.4 * torch.exp(2.5 * size) * drive + 1.2 * onward * state.phase_step) / 3)
    position = state.position
    return Position(position.phases + turn, (position.beams + beams).clamp(-30, 30), position.roots)


def rollout(
    environment: Environment, actor: Callable[[Observation], Tensor], state: State, epochs: int
) -> Iterator[State]:
    """The states that follow `state` under the actor's policy."""
    for _ in range(epochs):
        yield (state := arrive(environment, act(state, actor(observe(environment, state))), state))
