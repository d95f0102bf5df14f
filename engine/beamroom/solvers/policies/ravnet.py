"""RavNet (section V): a branch for the radio and one for the tiles, joined by a perceptron.

Weights are shared across users and tiles, and pooled over them, in the place of the paper's convolutions.
"""

import torch
from torch import Tensor, nn

from beamroom.solvers.policies.state import ACTIONS, TILE_FEATURES, USER_FEATURES, Observation

_TILE_WIDTH = 16


class _Trunk(nn.Module):
    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.tiles = nn.Linear(TILE_FEATURES, _TILE_WIDTH)
        self.radio = nn.Linear(inputs, width)
        self.joined = nn.Linear(width + _TILE_WIDTH, width)
        self.pooled = nn.Linear(2 * width, width)
        self.own = nn.Linear(width, width)
        self.hidden = nn.Linear(width, width)
        self.out = nn.Linear(width, outputs)

    def forward(self, radio: Tensor, seen: Observation) -> Tensor:
        tiles = (seen.weights.unsqueeze(2) @ self.tiles(seen.tiles).relu()).squeeze(2)
        users = self.joined(torch.cat((self.radio(radio).relu(), tiles), 2)).relu()
        everyone = self.pooled(torch.cat((users.mean(1), users.amax(1)), 1))
        users = users + (self.own(users) + everyone.unsqueeze(1)).relu()
        return self.out(self.hidden(users).relu())


class Actor(nn.Module):
    """The outputs that `state.act` turns into an action, (B, N, ACTIONS). The constraint layers follow in the step."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = _Trunk(USER_FEATURES, width, ACTIONS)

    def forward(self, seen: Observation) -> Tensor:
        return self.trunk(seen.radio, seen).tanh()


class Critics(nn.Module):
    """V estimates of Q(s, a), of shape (V, B), each from its own initial weights."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        self.members = nn.ModuleList(_Trunk(USER_FEATURES + ACTIONS, width, 1) for _ in range(count))

    def forward(self, seen: Observation, outputs: Tensor, count: int | None = None) -> Tensor:
        radio = torch.cat((seen.radio, outputs), 2)
        return torch.stack([member(radio, seen).mean((1, 2)) for member in self.members[:count]])
