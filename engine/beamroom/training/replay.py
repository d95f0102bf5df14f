"""The experience replay, and the targets that critics learn from it."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from beamroom.solvers.policies.state import Observation

_EPISODES = 32  # that are kept
_SLOTS = 4  # that are kept of each
_LARGEST_PART = 128  # of a minibatch, from one episode


class Episode(NamedTuple):
    """T decision epochs of B slots. What was seen has one more entry, for the end."""

    radio: Tensor  # (T+1, B, ...)
    tiles: Tensor
    weights: Tensor  # (B, ...): it does not change
    outputs: Tensor  # (T, B, ...)
    rewards: Tensor  # (T, B)

    def seen(self, epoch: Tensor, slot: Tensor) -> Observation:
        return Observation(self.radio[epoch, slot], self.tiles[epoch, slot], self.weights[slot])


class Transitions(NamedTuple):
    seen: Observation
    outputs: Tensor
    returns: Tensor  # the discounted rewards of the next q epochs
    later: Observation  # after those
    onward: Tensor  # the discount of what follows them, or 0 at the end


def q_step_returns(rewards: Tensor, steps: int, discount: float) -> tuple[Tensor, Tensor]:
    """Sum the next q = `steps` of the rewards r (T, B) from each epoch t, as in (24), with gamma = `discount`.

    Return R_t = sum_{k < q} gamma^k r_{t+k} as (T, B), and as (T,) the factor on the value that comes after them:
    gamma^q, or 0 where the episode has ended by then.
    """
    epochs = torch.arange(len(rewards), device=rewards.device)
    ahead = epochs[None] - epochs[:, None]
    weights = torch.where((ahead >= 0) & (ahead < steps), discount ** ahead.clamp(min=0), 0)
    return weights @ rewards, discount**steps * (epochs + steps < len(rewards))


@torch.no_grad()
def soft_update(target: nn.Module, source: nn.Module, rate: float) -> None:
    """Move the target's weights towards the source's: target = (1 - rate) target + rate source, as in (31)."""
    torch._foreach_lerp_(list(target.parameters()), list(source.parameters()), rate)


class Replay:
    def __init__(self) -> None:
        self.episodes: deque[Episode] = deque(maxlen=_EPISODES)

    def add(self, seen: list[Observation], outputs: list[Tensor], rewards: list[Tensor]) -> None:
        def stack(parts: list[Tensor]) -> Tensor:
            return torch.stack([part.detach()[:_SLOTS] for part in parts])

        radio = stack([each.radio for each in seen])
        tiles = stack([each.tiles for each in seen])
        self.episodes.append(Episode(radio, tiles, seen[0].weights[:_SLOTS], stack(outputs), stack(rewards)))

    def sample(self, random: np.random.Generator, size: int, steps: int, discount: float) -> list[Transitions]:
        """Draw a minibatch. It comes in parts, each from one episode, since episodes differ in shape."""
        parts = []
        for part in np.array_split(np.arange(size), math.ceil(size / _LARGEST_PART)):
            episode = self.episodes[random.integers(len(self.episodes))]
            epochs, slots = episode.rewards.shape
            epoch = torch.as_tensor(random.integers(epochs, size=len(part)))
            slot = torch.as_tensor(random.integers(slots, size=len(part)))
            seen = episode.seen(epoch, slot)
            later = episode.seen((epoch + steps).clamp(max=epochs), slot)
            returns, onward = q_step_returns(episode.rewards, steps, discount)
            parts.append(Transitions(seen, episode.outputs[epoch, slot], returns[epoch, slot], later, onward[epoch]))
        return parts
