"""DDPG and DQN on small perceptrons, for problems whose state is one flat vector."""

import copy
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from beamroom.training.replay import soft_update

TARGET_RATE = 0.01  # of a soft update
_ACTOR_LEARNING_RATE = 3e-4
_CRITIC_LEARNING_RATE = 1e-3

Layers = Sequence[tuple[Any, Any]]  # weights and biases, as tensors or as arrays


def respond(layers: Layers, inputs: Any) -> Any:
    """Run a perceptron, with ReLU between its layers. On arrays that is ten times as quick as on tensors."""
    for weight, bias in layers[:-1]:
        inputs = (inputs @ weight + bias).clip(0)
    weight, bias = layers[-1]
    return inputs @ weight + bias


def layers_of(tensors: Mapping[str, Tensor], member: int = 0) -> Layers:
    """One of the `Perceptrons` in a state dict, as arrays that follow its training."""
    return [
        (tensors[f"weights.{n}"][member].numpy(), tensors[f"biases.{n}"][member, 0].numpy())
        for n in range(len(tensors) // 2)
    ]


class Perceptrons(nn.Module):
    """Independent networks of one shape, which start alike and run together: (members, batch, inputs)."""

    def __init__(self, sizes: Sequence[int], random: np.random.Generator, members: int = 1) -> None:
        super().__init__()

        def drawn(inputs: int, *shape: int) -> Tensor:
            return torch.as_tensor(random.uniform(-1, 1, shape) / inputs**0.5).float().repeat(members, 1, 1)

        self.weights = nn.ParameterList(drawn(a, a, b) for a, b in pairwise(sizes))
        self.biases = nn.ParameterList(drawn(a, 1, b) for a, b in pairwise(sizes))
        self.layers = list(zip(self.weights, self.biases, strict=True))

    def forward(self, inputs: Tensor) -> Tensor:
        return respond(self.layers, inputs)


class Batch(NamedTuple):
    """Each is (members, batch, ...)."""

    state: Tensor
    action: Tensor
    reward: Tensor
    following: Tensor
    floor: Tensor  # a known lower bound on the target value, or -inf


class Memory:
    """The latest transitions of each member, kept apart."""

    def __init__(self, capacity: int, states: int, actions: int, members: int = 1) -> None:
        self._widths = [states, actions, 1, states, 1]
        self._rows = np.zeros((members, capacity, sum(self._widths)), np.float32)
        self.added = [0 for _ in range(members)]

    def add(
        self, state: Any, action: Any, reward: float, following: Any, floor: float = -np.inf, member: int = 0
    ) -> None:
        capacity = self._rows.shape[1]
        self._rows[member, self.added[member] % capacity] = (*state, *action, reward, *following, floor)
        self.added[member] += 1

    def sample(self, random: np.random.Generator, size: int) -> Batch:
        members, capacity, _ = self._rows.shape
        chosen = random.integers(np.minimum(self.added, capacity)[:, None], size=(members, size))
        return Batch(*torch.as_tensor(self._rows[np.arange(members)[:, None], chosen]).split(self._widths, -1))


def descend(optimiser: torch.optim.Optimizer, loss: Tensor, pace: float = 1.0) -> float:
    """Take one step, and return the loss. It is at `pace` times the optimiser's first learning rate."""
    [group] = optimiser.param_groups
    group["lr"] = pace * optimiser.defaults["lr"]
    for parameter, slope in zip(group["params"], torch.autograd.grad(loss, group["params"]), strict=True):
        parameter.grad = slope.contiguous()
    optimiser.step()
    return loss.item()


def falling(first: float, last: float, fraction: float) -> float:
    """Go in a line from `first` to `last` as `fraction` goes from 0 to 1, and then stay there."""
    return first + (last - first) * min(max(fraction, 0), 1)


def frozen_copy(network: nn.Module) -> nn.Module:
    return copy.deepcopy(network).requires_grad_(False)


def act(actor: Layers, states: np.ndarray) -> np.ndarray:
    """A DDPG actor's actions, in [-1, 1]."""
    return np.tanh(respond(actor, states))


class Ddpg:
    def __init__(
        self, states: int, actions: int, hidden: Sequence[int], discount: float, random: np.random.Generator
    ) -> None:
        self.network = Perceptrons((states, *hidden, actions), random)
        self.discount = discount
        self._critic = Perceptrons((states + actions, *hidden, 1), random)
        self._target_actor = frozen_copy(self.network)
        self._target_critic = frozen_copy(self._critic)
        self._actor_optimiser = torch.optim.Adam(self.network.parameters(), _ACTOR_LEARNING_RATE, fused=True)
        self._critic_optimiser = torch.optim.Adam(self._critic.parameters(), _CRITIC_LEARNING_RATE, fused=True)

    def target(self, reward: Tensor, following: Tensor) -> Tensor:
        """The critic's target: y = r + discount Q'(s', actor'(s')), for the target networks and the next state s'."""
        onward = self._target_critic(torch.cat((following, self._target_actor(following).tanh()), -1))
        return reward + self.discount * onward

    def learn(self, batch: Batch, pace: float = 1.0) -> float:
        target = self.target(batch.reward, batch.following).maximum(batch.floor)
        error = self._critic(torch.cat((batch.state, batch.action), -1)) - target
        loss = descend(self._critic_optimiser, error.square().mean(), pace)
        value = self._critic(torch.cat((batch.state, self.network(batch.state).tanh()), -1))
        descend(self._actor_optimiser, -value.mean(), pace)
        soft_update(self._target_actor, self.network, TARGET_RATE)
        soft_update(self._target_critic, self._critic, TARGET_RATE)
        return loss


class Dqn:
    """Deep Q-learning, where each member learns from its own part of a batch alone.

    `plain` is SGD on the squared error, in place of Adam on Huber's loss.
    """

    def __init__(self, network: Perceptrons, discount: float, rate: float, plain: bool = False) -> None:
        self.network = network
        self.target_network = frozen_copy(network)
        self.discount = discount
        self._optimiser = (torch.optim.SGD if plain else torch.optim.Adam)(network.parameters(), rate, fused=True)
        self._loss = nn.functional.mse_loss if plain else nn.functional.huber_loss

    def learn(self, batch: Batch, pace: float = 1.0) -> float:
        """Step Q(s, a) towards r + discount max_a' Q'(s', a'), and return the members' mean loss."""
        target = batch.reward + self.discount * self.target_network(batch.following).amax(-1, keepdim=True)
        loss = self._loss(self.network(batch.state).gather(-1, batch.action.long()), target)
        return descend(self._optimiser, loss * len(target), pace) / len(target)

    @torch.no_grad()
    def share(self, members: list[int], sources: list[int]) -> None:
        """Give `members` the plain mean of the weights of `sources`, target networks included (FedAvg)."""
        for parameter in (*self.network.parameters(), *self.target_network.parameters()):
            parameter[members] = parameter[sources].mean(0)
