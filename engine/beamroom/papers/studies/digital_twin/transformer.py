"""The decision transformer, with a prompt (PG-ZFO) or without (DF-WP), and how it plays a scene."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from beamroom.papers.studies.digital_twin.channels import Slots
from beamroom.papers.studies.digital_twin.decisions import Outcome, action_of, completed, joined, state_of
from beamroom.papers.studies.digital_twin.settings import Recipe, System

_TOKENS = 3  # of a slot
_HEADS = 4


class Trajectory(NamedTuple):
    """(S, slots, ...): the three tokens of each slot."""

    to_go: Tensor
    states: Tensor
    actions: Tensor

    def during(self, slots: slice) -> Trajectory:
        return Trajectory(*(part[:, slots] for part in self))


def returns_to_go(system: System, rewards: Tensor) -> Tensor:
    """(K T - the reward before each slot) / (K T), as (S, slots, 1). The last reward is not used."""
    return (1 - (rewards.cumsum(1) - rewards) / (system.users * system.slots)).clamp(-2, 2)[..., None]


class DecisionTransformer(nn.Module):
    def __init__(self, system: System, recipe: Recipe, prompted: bool) -> None:
        super().__init__()
        width = recipe.width
        actions = 2 * (system.elements + system.users)
        self.prompt_slots = system.prompt_slots if prompted else 0
        self.context = recipe.context
        self.corrects = prompted and recipe.correction
        self.embeddings = nn.ModuleList(nn.Linear(size, width) for size in (1, 4 * system.users, actions))
        self.positions = nn.Parameter(0.02 * torch.randn(self.prompt_slots + recipe.context, 1, width))
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(width, _HEADS, 2 * width, dropout=0.0, batch_first=True, norm_first=True)
            for _ in range(recipe.blocks)
        )
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, actions)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, prompt: Trajectory, recent: Trajectory) -> Tensor:
        """The action for each recent slot, from its state and all that came before."""
        shown = prompt.during(slice(self.prompt_slots))
        to_go, states, actions = (torch.cat(pair, 1) for pair in zip(shown, recent, strict=True))
        usual: Tensor | float = 0.0
        if self.corrects:  # what differs from the prompt is all that a correction can rest on
            usual = prompt.actions.mean(1, keepdim=True)
            states = 3 * (states - prompt.states.mean(1, keepdim=True))
            actions = actions - usual
        tokens = torch.stack([embed(x) for embed, x in zip(self.embeddings, (to_go, states, actions), strict=True)], 2)
        tokens = (tokens + self.positions[: tokens.shape[1]]).flatten(1, 2)
        mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1])
        for block in self.blocks:
            tokens = block(tokens, mask, is_causal=True)
        state_tokens = tokens[:, _TOKENS * shown.states.shape[1] + 1 :: _TOKENS]
        return usual + self.head(self.norm(state_tokens))


@torch.no_grad()
def play(network: DecisionTransformer, system: System, slots: Slots, taught: Outcome) -> Outcome:
    """Decide the slots after the prompt. Of `taught`, the optimiser's outcome, only the prompt's slots are read."""
    first = system.prompt_slots
    states = state_of(system, slots)
    actions = action_of(taught)
    rewards = taught.reward.clone()
    outcomes = []
    actions[:, first:] = 0
    rewards[:, first:] = 0
    for slot in range(first, system.slots):
        seen = Trajectory(returns_to_go(system, rewards), states, actions)
        recent = seen.during(slice(max(first, slot + 1 - network.context), slot + 1))
        chosen = network(seen.during(slice(first)), recent)[:, -1:]
        outcomes.append(completed(system, slots.during(slice(slot, slot + 1)), chosen))
        actions[:, slot] = action_of(outcomes[-1])[:, 0]
        rewards[:, slot] = outcomes[-1].reward[:, 0]
    return joined(outcomes, 1)
