"""Algorithm 1, and the supervised baseline, which is its imitation loss alone."""

import copy
from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor

from beamroom.model.problem import Problem
from beamroom.solvers.policies.environment import Environment, Position
from beamroom.solvers.policies.ravnet import Actor, Critics
from beamroom.solvers.policies.recipe import Recipe
from beamroom.solvers.policies.state import ACTIONS, State, act, arrive, observe, rollout
from beamroom.solvers.policies.weights import optimiser_tensors, prefixed, restore, restore_optimiser, under
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.settings import Settings
from beamroom.training import imitation
from beamroom.training.replay import Episode, Replay, Transitions, soft_update

Draw = Callable[[np.random.Generator, int], tuple[list[Problem], Settings]]  # so many slots of one shape
_TRAINING, _DEMONSTRATING, _HELD_OUT = range(3)  # random streams
_STEEPEST = 0.1  # a slot far under its floor has a huge slope, which must not drown out the others
_GAP = 0.1  # epochs this near to the best count most, or the large early gains would drown out the last percent
_CREDIT = 0.9  # what is left of an action's credit an epoch later, since later actions correct it


class Trainer:
    """Each episode draws from its own seed, so training that is resumed equals training that never stopped."""

    def __init__(self, recipe: Recipe, draw: Draw, device: str = "cpu") -> None:
        self.recipe = recipe
        self._draw = draw
        self.device = device
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.actor = Actor(recipe.width).to(device)
            self.critics = Critics(recipe.width, recipe.critics).to(device)
        # The softly updated actor is the one that is scored and kept.
        self.target_actor, self.target_critics = copy.deepcopy(self.actor), copy.deepcopy(self.critics)
        self.actor_optimiser = torch.optim.Adam(self.actor.parameters(), foreach=True)
        self.critic_optimiser = torch.optim.Adam(self.critics.parameters(), foreach=True)
        self.replay = Replay()
        self.episode = 0
        self._demonstration, self._held_out = cache(self._demonstrate), cache(self._hold_out)

    def _environment(self, random: np.random.Generator, count: int) -> Environment:
        problems, settings = self._draw(random, count)
        return Environment([Slot(Scaled(p), np.arange(len(p.direct))) for p in problems], settings, self.device)

    def _demonstrate(self, number: int) -> imitation.Demonstration:
        random = np.random.default_rng((self.recipe.seed, _DEMONSTRATING, number))
        return imitation.demonstrate(self._environment(random, imitation.SLOTS), random)

    def _hold_out(self, number: int) -> Environment:
        """The same slots for every seed."""
        return self._environment(np.random.default_rng((0, _HELD_OUT, number)), 8)

    def train_episode(self) -> None:
        recipe = self.recipe
        random = np.random.default_rng((self.recipe.seed, _TRAINING, self.episode))
        for optimiser in (self.actor_optimiser, self.critic_optimiser):
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(1, 2 * (1 - self.episode / recipe.episodes))
        if recipe.method == "supervised":
            for _ in range(recipe.updates):
                self._step_actor(torch.stack([self._imitation_loss(random, False) for _ in range(4)]).mean())
        else:
            self._explore(self._environment(random, recipe.slots), random)
            for update in range(recipe.updates if self.episode >= recipe.warm_up else 0):
                minibatch = self.replay.sample(random, recipe.minibatch, recipe.q_steps, recipe.discount)
                self._step_critics(minibatch)
                if (self.episode * recipe.updates + update + 1) % recipe.actor_delay == 0:
                    self._step_actor(self._actor_loss(minibatch, random))
        self.episode += 1

    def _explore(self, environment: Environment, random: np.random.Generator) -> None:
        """Play one episode into the replay. The reward's own gradient, if it is used, waits in the actor's."""
        recipe = self.recipe
        warming = self.episode < self.recipe.warm_up
        differentiate = recipe.reward_gradient_weight > 0 and not warming
        shape = (recipe.epochs, recipe.slots, environment.users, ACTIONS)
        noise = torch.as_tensor(random.standard_normal(shape, np.float32), device=self.device)
        state = arrive(environment, environment.start(random.integers(2**62, size=recipe.slots).tolist()))
        seen = [observe(environment, state)]
        outputs = []
        rewards = []
        gains = []
        with torch.set_grad_enabled(differentiate):
            for epoch in range(recipe.epochs):
                output = 0.3 * noise[epoch] if warming else self.actor(seen[-1]) + recipe.noise * noise[epoch]
                state = arrive(environment, act(state, output), state)
                outcome = state.outcome
                reward = outcome.reward if recipe.smooth_reward else environment.rounded(outcome.bitrate)[0]
                seen.append(observe(environment, state))
                outputs.append(output)
                rewards.append(reward.nan_to_num().clamp(min=-1))
                if differentiate:
                    gains.append(_linearised_reward(state))
                    state = state._replace(
                        position=Position(*(torch.lerp(x.detach(), x, _CREDIT) for x in state.position))
                    )
        if differentiate:
            earned = torch.stack(rewards)
            nearness = _GAP / (earned.amax(0) - earned + _GAP)
            (-recipe.reward_gradient_weight * (nearness / nearness.mean(0) * torch.stack(gains)).mean()).backward()
        self.replay.add(seen, outputs, rewards)

    def _step_critics(self, minibatch: list[Transitions]) -> None:
        """(24, 25). Values are in units of the reward, for an episode without end."""
        for part in minibatch:
            with torch.no_grad():
                following = self.target_critics(part.later, self.target_actor(part.later)).amin(0)
                target = self._value_unit * part.returns + part.onward * following
            (self.critics(part.seen, part.outputs) - target).square().mean().backward()
        _descend(self.critic_optimiser)
        soft_update(self.target_critics, self.critics, self.recipe.soft_update)

    @property
    def _value_unit(self) -> float:
        return max(1 - self.recipe.discount, 1 / self.recipe.epochs)

    def _actor_loss(self, minibatch: list[Transitions], random: np.random.Generator) -> Tensor:
        """(30), with the deterministic policy gradient (23) through the first critic."""
        self.critics.requires_grad_(False)
        values = torch.cat([self.critics(part.seen, self.actor(part.seen), 1)[0] for part in minibatch])
        self.critics.requires_grad_(True)
        loss = -self.recipe.critic_weight * values.mean() / self._value_unit
        if self.recipe.imitation_weight:
            loss = loss + self.recipe.imitation_weight * self._imitation_loss(random, True)
        return loss

    def _imitation_loss(self, random: np.random.Generator, filtered: bool) -> Tensor:
        recipe = self.recipe
        demonstration = self._demonstration(int(random.integers(recipe.demonstrations)))
        epoch = int(random.integers(min(len(demonstration.states) - 1, recipe.epochs)))
        distances = imitation.distance(demonstration, epoch, self.actor)
        if not filtered:
            return distances.mean()
        leads = imitation.teacher_leads(demonstration, epoch, self.actor, recipe.epochs, recipe.discount)
        return (distances * leads).sum() / leads.sum().clamp(min=1)

    def _step_actor(self, loss: Tensor) -> None:
        loss.backward()
        _descend(self.actor_optimiser)
        # Early on the copy follows closely, or a short training would keep mostly its initial weights.
        soft_update(self.target_actor, self.actor, max(self.recipe.soft_update, 4 / (self.episode + 4)))

    @torch.no_grad()
    def held_out_scores(self) -> dict[str, float]:
        """Means over slots that are never trained on, of the best epoch of one start. Utility is over the highest."""
        scores = []
        for environment in map(self._held_out, range(self.recipe.held_out)):
            start = arrive(environment, environment.start(range(len(environment.slots))))
            outcomes = [state.outcome for state in rollout(environment, self.target_actor, start, self.recipe.epochs)]
            utility, fits = environment.rounded(torch.stack([outcome.bitrate for outcome in outcomes]))
            reward = torch.stack([outcome.reward for outcome in outcomes]).nan_to_num().clamp(min=-1)
            sum_rate = torch.stack([environment.sum_rate(outcome) for outcome in outcomes])
            scores.append(torch.stack((reward, utility * fits.all(-1), sum_rate * fits.all(-1))).amax(1).mean(1))
        return dict(zip(("reward", "utility", "sum_rate"), torch.stack(scores).mean(0).tolist(), strict=True))

    def tensors(self) -> dict[str, Tensor]:
        """All that is needed to go on."""
        found = {"episode": torch.tensor([self.episode])}
        for name in _NETWORKS:
            found |= prefixed(name, getattr(self, name).state_dict())
        for name in _OPTIMISERS:
            found |= prefixed(name, optimiser_tensors(getattr(self, name)))
        for number, episode in enumerate(self.replay.episodes):
            found |= prefixed(f"replay/{number}", episode._asdict())
        return found

    def resume(self, tensors: dict[str, Tensor]) -> None:
        self.episode = int(tensors["episode"])
        for name in _NETWORKS:
            restore(getattr(self, name), under(name, tensors))
        for name in _OPTIMISERS:
            restore_optimiser(getattr(self, name), under(name, tensors))
        while parts := under(f"replay/{len(self.replay.episodes)}", tensors):
            self.replay.episodes.append(Episode(**{name: part.to(self.device) for name, part in parts.items()}))


_NETWORKS = ("actor", "critics", "target_actor", "target_critics")
_OPTIMISERS = ("actor_optimiser", "critic_optimiser")


def _linearised_reward(state: State) -> Tensor:
    """For each slot, a number whose gradient is the reward's, from the slopes that the kernel has worked out."""
    beams = state.outcome.slope[:, : state.position.beams.shape[1]]
    phases = -state.outcome.field[:, 1]
    steepness = (beams.square().sum(1) + phases.square().sum(1)).sqrt()
    beams, phases = ((slope / (steepness[:, None] / _STEEPEST).clamp(min=1)).nan_to_num() for slope in (beams, phases))
    return (beams * state.position.beams).sum(1) + (phases * state.position.phases).sum(1)


def _descend(optimiser: torch.optim.Optimizer) -> None:
    if torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 0.05).isfinite():
        optimiser.step()
    optimiser.zero_grad()
