"""The experience replay, and the targets that critics learn from it."""

from collections import deque
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from beamroom.solvers.policies.state import Observation

_EPISODES, _SLOTS = 32, 4  # kept, and kept of each


class Episode(NamedTuple):
    """T decision epochs of B slots. What was seen has one more entry, for the end."""

    radio: Tensor  # (T+1, B, ...)
    tiles: Tensor
    weights: Tensor  # (B, ...): it does not change
    outputs: Tensor  # (T, B, ...)
    rewards: Tensor  # (T, B)


class Transitions(NamedTuple):
    seen: Observation
    outputs: Tensor
    returns: Tensor  # the discounted rewards of the next q epochs
    later: Observation  # after those
    onward: Tensor  # the discount of what follows them, or 0 at the end


def q_step_returns(rewards: Tensor, steps: int, discount: float) -> tuple[Tensor, Tensor]:
    """For rewards (T, B): the sums of (24), and for each epoch the factor on the value that comes after them."""
    epochs = torch.arange(len(rewards), device=rewards.device)
    ahead = epochs[None] - epochs[:, None]
    weights = torch.where((ahead >= 0) & (ahead < steps), discount ** ahead.clamp(min=0), 0)
    return weights @ rewards, discount**steps * (epochs + steps < len(rewards))


@torch.no_grad()
def soft_update(target: nn.Module, source: nn.Module, rate: float) -> None:
    """(31)."""
    torch._foreach_lerp_(list(target.parameters()), list(source.parameters()), rate)


class Replay:
    def __init__(self) -> None:
        self.episodes: deque[Episode] = deque(maxlen=_EPISODES)

    def add(self, seen: list[Observation], outputs: list[Tensor], rewards: list[Tensor]) -> None:
        def stack(parts: list[Tensor]) -> Tensor:
            return torch.stack([part.detach()[:_SLOTS] for part in parts])

        radio = stack([s.radio for s in seen])
        tiles = stack([s.tiles for s in seen])
        self.episodes.append(Episode(radio, tiles, seen[0].weights[:_SLOTS], stack(outputs), stack(rewards)))

    def sample(self, random: np.random.Generator, size: int, steps: int, discount: float) -> list[Transitions]:
        """In parts, each from one episode, since episodes differ in shape."""
        parts = []
        for count in map(len, np.array_split(np.arange(size), -(-size // 128))):
            episode = self.episodes[random.integers(len(self.episodes))]
            epoch, slot = (torch.as_tensor(random.integers(n, size=count)) for n in episode.rewards.shape)
            seen, later = (
                Observation(episode.radio[at, slot], episode.tiles[at, slot], episode.weights[slot])
                for at in (epoch, (epoch + steps).clamp(max=len(episode.rewards)))
            )
            returns, onward = q_step_returns(episode.rewards, steps, discount)
            parts.append(Transitions(seen, episode.outputs[epoch, slot], returns[epoch, slot], later, onward[epoch]))
        return parts
