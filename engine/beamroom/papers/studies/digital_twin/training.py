"""The transformers imitate the optimiser on many scenes. ROM learns one old scene by DDPG."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from beamroom.papers.studies.agents import Ddpg, Memory, act, descend, falling, layers_of
from beamroom.papers.studies.curves import Curves, record
from beamroom.papers.studies.definition import TRAINING, VALIDATION, Run
from beamroom.papers.studies.digital_twin.channels import Slots, batches, draw_scene, draw_slots, slots_of
from beamroom.papers.studies.digital_twin.decisions import Outcome, action_of, completed, state_of
from beamroom.papers.studies.digital_twin.methods import rom
from beamroom.papers.studies.digital_twin.optimiser import optimised
from beamroom.papers.studies.digital_twin.settings import Recipe, System
from beamroom.papers.studies.digital_twin.transformer import DecisionTransformer, Trajectory, play, returns_to_go
from beamroom.training.schedule import is_check, learning_rate_factor

_CHECKS = 10
_VALIDATION_SCENES = 20
_ROM_SLOTS = 100  # that are played in a round
_ROM_UPDATES = 10  # after them
_ROM_HIDDEN = (128, 128)
_ROM_MEMORY = 10_000
_ROM_BATCH = 128
_ROM_NOISE = (0.5, 0.15)  # first and last


@lru_cache(maxsize=1)
def _demonstrations(system: System, recipe: Recipe) -> Trajectory:
    """Record the optimiser, alike for every seed. In place of the returns to go, this holds the rewards."""
    parts = []
    for numbers in batches(system, recipe.scenes * recipe.episodes):
        slots = slots_of(
            system, [(draw_scene(system, TRAINING, 0, n % recipe.scenes), (TRAINING, 0, n)) for n in numbers]
        )
        taught = optimised(system, slots, steps=recipe.optimiser_steps)
        parts.append((taught.reward, state_of(system, slots), action_of(taught)))
    return Trajectory(*map(torch.cat, zip(*parts, strict=True)))


@lru_cache(maxsize=1)
def _validation(system: System) -> tuple[Slots, Outcome]:
    slots = draw_slots(system, range(_VALIDATION_SCENES), VALIDATION, 0)
    return slots, optimised(system, slots)


def _sample(system: System, recipe: Recipe, random: np.random.Generator) -> tuple[Trajectory, Trajectory]:
    """Prompts, and windows of later slots. Slots are independent and unshadowed users alike, so both are shuffled."""
    shown = _demonstrations(system, recipe)
    first = system.prompt_slots
    users = system.users
    episodes = random.integers(len(shown.states), size=(recipe.batch, 1))
    slots = random.random((recipe.batch, system.slots)).argsort(1)
    rewards, states, actions = (part[episodes, slots] for part in shown)
    order = torch.as_tensor((random.random((recipe.batch, users)) + (np.arange(users) >= system.shadowed)).argsort(1))

    def shuffled(values: Tensor) -> Tensor:
        return values.unflatten(-1, (-1, users)).take_along_dim(order[:, None, None], -1).flatten(-2)

    phases, shares = actions.split([2 * system.elements, 2 * users], -1)
    whole = Trajectory(returns_to_go(system, rewards), shuffled(states), torch.cat((phases, shuffled(shares)), -1))
    start = int(random.integers(first, max(system.slots - recipe.context, first) + 1))
    return whole.during(slice(first)), whole.during(slice(start, start + recipe.context))


def _note(curves: Curves, done: int, losses: list[float], unseen: Outcome, **more: float) -> None:
    record(curves, x=done, loss=np.mean(losses), held_out=unseen.reward.mean(), qoe=unseen.qoe.sum(-1).mean(), **more)
    losses.clear()


def _imitate(run: Run) -> tuple[dict[str, Tensor], Curves]:
    """Train a transformer on the squared error of its actions. Its rate rises for a tenth of the steps, then falls."""
    learner, seed, system, recipe, _ = run
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = DecisionTransformer(system, recipe, learner == "pg-zfo")
    optimiser = torch.optim.AdamW(network.parameters(), recipe.learning_rate, fused=True)
    random = np.random.default_rng((TRAINING, seed))
    curves = Curves()
    losses = []
    for done in range(1, recipe.steps + 1):
        prompt, recent = _sample(system, recipe, random)
        pace = min(10 * done / recipe.steps, (1 - (done - 1) / recipe.steps) / 0.9)
        losses.append(descend(optimiser, (network(prompt, recent) - recent.actions).square().mean(), pace))
        if is_check(done, recipe.steps, _CHECKS):
            _note(curves, done, losses, play(network, system, *_validation(system)))
    return network.state_dict(), curves


def _reinforce(run: Run) -> tuple[dict[str, Tensor], Curves]:
    """Train ROM by DDPG on one scene. There is no discount, since no action changes a later slot."""
    _, seed, system, recipe, _ = run
    random = np.random.default_rng((TRAINING, seed))
    scene = draw_scene(system, TRAINING, 0, seed)
    states = 4 * system.users
    actions = 2 * (system.elements + system.users)
    rounds = recipe.rom_steps // _ROM_UPDATES
    agent = Ddpg(states, actions, _ROM_HIDDEN, 0.0, random)
    memory = Memory(_ROM_MEMORY, states, actions)
    weights = agent.network.state_dict()
    curves = Curves()
    losses = []
    long = system.model_copy(update={"slots": _ROM_SLOTS})
    at_home = slots_of(system, [(scene, (VALIDATION, 1))])
    best = optimised(system, at_home).reward.mean()
    for done in range(1, rounds + 1):
        slots = slots_of(long, [(scene, (TRAINING, seed + 1, done))])
        seen = state_of(system, slots)[0].numpy()
        noise = falling(*_ROM_NOISE, done / rounds) * random.standard_normal((_ROM_SLOTS, actions), np.float32)
        tried = (act(layers_of(weights), seen) + noise).clip(-1, 1)
        rewards = completed(system, slots, torch.as_tensor(tried[None])).reward[0].clamp(min=-2 * system.users).numpy()
        for state, action, reward in zip(seen, tried, rewards - rewards.mean(), strict=True):
            memory.add(state, action, reward, state)
        losses += [
            agent.learn(memory.sample(random, _ROM_BATCH), learning_rate_factor((done - 1) / rounds))
            for _ in range(_ROM_UPDATES)
        ]
        if is_check(done, rounds, _CHECKS):
            unseen, own = (rom(weights, system, each) for each in (_validation(system)[0], at_home))
            _note(curves, done * _ROM_UPDATES, losses, unseen, own_scene=own.reward.mean(), own_scene_optimiser=best)
    return weights, curves


def learn(run: Run) -> tuple[dict[str, Tensor], Curves]:
    return _reinforce(run) if run.learner == "rom" else _imitate(run)
