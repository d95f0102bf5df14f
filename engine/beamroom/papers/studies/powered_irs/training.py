"""One loop for the four learners. A step is a slot; no action changes a later channel."""

import numpy as np
import torch
from torch import Tensor

from beamroom.papers.studies.agents import TARGET_RATE, Ddpg, Dqn, Memory, Perceptrons, act, falling, layers_of, respond
from beamroom.papers.studies.curves import Curves, record
from beamroom.papers.studies.definition import TRAINING, VALIDATION, Run
from beamroom.papers.studies.powered_irs import policies
from beamroom.papers.studies.powered_irs.link import Slots, dbm, draw_slots
from beamroom.papers.studies.powered_irs.optimiser import completed, search
from beamroom.papers.studies.powered_irs.policies import RHO_GRID, RHO_ONLY, reward_of
from beamroom.papers.studies.powered_irs.settings import System
from beamroom.training.replay import soft_update
from beamroom.training.schedule import is_check, learning_rate_factor

_BLOCK = 10  # slots that are played together, since the optimiser takes little longer for ten than for one
_WARM_UP = 100  # slots before learning begins
_CHECKS = 20
_VALIDATION_SLOTS = 100
_DQN_LEARNING_RATE = 1e-3
_EXPLORING_SHARE = 0.45  # of the training, over which these two fall
_RANDOM_CHANCE = (0.95, 0.05)
_ACTION_NOISE = (0.5, 0.05)
_REWARD_MEMORY = 0.99  # of the running mean, for each slot
_TAKEN_CHANCE = 0.9


class Merger:
    """The paper's rule: where the optimiser's target y' beats the critic's y, its action is used nine times in ten."""

    def __init__(self, agent: Ddpg, random: np.random.Generator) -> None:
        self.agent = agent
        self.random = random
        self.mean_reward = 0.0

    def __call__(
        self, slots: Slots, actions: np.ndarray, rewards: np.ndarray, following: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The actions and rewards to store, and y' as the floor of their targets."""
        optimised = completed(slots, policies.rho_of(actions))
        discount = self.agent.discount
        offered = reward_of(slots, optimised)
        self.mean_reward += (1 - _REWARD_MEMORY ** len(slots)) * (offered.mean() - self.mean_reward)
        bound = offered + discount * self.mean_reward / (1 - discount)
        target = self.agent.target(torch.as_tensor(rewards[:, None]), torch.as_tensor(following[None])).numpy().ravel()
        taken = (bound > target) & (self.random.random(len(slots)) < _TAKEN_CHANCE)
        actions = np.where(taken[:, None], policies.encoded(optimised), actions)
        return actions, np.where(taken, offered, rewards), np.where(taken, bound, -np.inf)


def _elsewhere(system: System, random: np.random.Generator) -> System:
    """Move the IRS to a random place: mostly near the access point, where the best rho changes fastest."""
    place = system.receiver_m * random.random() ** 2, system.receiver_m * random.uniform(0, 0.5) ** 2
    return system.model_copy(update={"irs_m": place})


def _capped_dbm(power_w: np.ndarray) -> float:
    return float(np.minimum(dbm(power_w), 100).mean())  # an infeasible slot must not blank a whole curve


def learn(run: Run) -> tuple[dict[str, Tensor], Curves]:
    learner, seed, system, recipe, _ = run
    random = np.random.default_rng((TRAINING, seed))
    hidden = (recipe.width, recipe.width)
    checked = draw_slots(system, _VALIDATION_SLOTS, VALIDATION, 0)
    states = policies.state_of(learner, checked).shape[1]
    width = 1 if learner in RHO_ONLY else 1 + 2 * (system.antennas + system.elements)
    agent = (
        Dqn(Perceptrons((states, *hidden, len(RHO_GRID)), random), recipe.discount, _DQN_LEARNING_RATE)
        if learner == "od-dqn"
        else Ddpg(states, width, hidden, recipe.discount, random)
    )
    merge = Merger(agent, random) if isinstance(agent, Ddpg) and learner == "od-ddpg-merged" else None
    layers = layers_of(agent.network.state_dict())
    memory = Memory(recipe.steps, states, width)
    curves = Curves()
    earned = list[float]()
    blocks = recipe.steps // _BLOCK
    for block in range(blocks):
        roams = learner in RHO_ONLY and random.random() < recipe.roaming
        slots = draw_slots(_elsewhere(system, random) if roams else system, _BLOCK + 1, TRAINING, seed, block)
        seen = policies.state_of(learner, slots)
        slots = slots[:-1]
        along = block / blocks
        if isinstance(agent, Dqn):
            exploring = random.random(_BLOCK) < falling(*_RANDOM_CHANCE, along / _EXPLORING_SHARE)
            picks = np.where(
                exploring, random.integers(len(RHO_GRID), size=_BLOCK), respond(layers, seen[:-1]).argmax(1)
            )
            actions = picks[:, None]
            decision = completed(slots, RHO_GRID[picks])
        else:
            noise = falling(*_ACTION_NOISE, along / _EXPLORING_SHARE) * random.standard_normal((_BLOCK, width))
            actions = (act(layers, seen[:-1]) + noise).clip(-1, 1)
            if learner in RHO_ONLY:
                decision = completed(slots, policies.rho_of(actions))
            else:
                decision = policies.decoded(actions, system.antennas)
        rewards = reward_of(slots, decision)
        floors = np.full(_BLOCK, -np.inf)
        if merge:
            actions, rewards, floors = merge(slots, actions, rewards, seen[1:])
        earned += rewards.tolist()
        for transition in zip(seen[:-1], actions, rewards, seen[1:], floors, strict=True):
            memory.add(*transition)
        for _ in range(_BLOCK if memory.added[0] >= _WARM_UP else 0):
            agent.learn(memory.sample(random, recipe.batch), learning_rate_factor(along))
            if isinstance(agent, Dqn):
                soft_update(agent.target_network, agent.network, TARGET_RATE)
        if is_check(block + 1, blocks, _CHECKS):
            decision = policies.decide(learner, layers, checked)
            power = _capped_dbm(checked.power_w(decision))
            record(curves, x=memory.added[0], dbm=power, rho=decision.rho.mean(), variance=np.var(earned))
            earned.clear()
    return agent.network.state_dict(), {**curves, "search": [_capped_dbm(checked.power_w(search(checked)))]}
