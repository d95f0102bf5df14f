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
from beamroom.training.schedule import learning_rate_factor

Draw = Callable[[np.random.Generator, int], tuple[list[Problem], Settings]]  # so many slots of one shape
_TRAINING, _DEMONSTRATING, _HELD_OUT = range(3)  # random streams
_HELD_OUT_SLOTS = 8  # in a batch
_WARM_UP_NOISE = 0.3  # the deviation of the random actions
_LOWEST_REWARD = -1
_SUPERVISED_BATCHES = 4  # demonstrations in one step of the supervised baseline
_FOLLOWING_EPISODES = 4  # the target actor's rate is at least this over (this + the episodes so far)
_MAX_GRADIENT_NORM = 0.05
_NETWORKS = ("actor", "critics", "target_actor", "target_critics")
_OPTIMISERS = ("actor_optimiser", "critic_optimiser")
_STEEPEST = 0.1  # a slot far under its floor has a huge slope, which must not drown out the others
_GAP = 0.1  # epochs this near to the best count most, or the large early gains would drown out the last percent
_CREDIT = 0.9  # what is left of an action's credit an epoch later, since later actions correct it


class Trainer:
    """The networks, their optimisers and the replay, trained an episode at a time.

    Each episode draws from its own seed, so training that is resumed equals training that never stopped.
    """

    def __init__(self, recipe: Recipe, draw: Draw, device: str = "cpu") -> None:
        self.recipe = recipe
        self._draw = draw
        self.device = device
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.actor = Actor(recipe.width).to(device)
            self.critics = Critics(recipe.width, recipe.critics).to(device)
        # The softly updated actor is the one that is scored and kept.
        self.target_actor = copy.deepcopy(self.actor)
        self.target_critics = copy.deepcopy(self.critics)
        self.actor_optimiser = torch.optim.Adam(self.actor.parameters(), foreach=True)
        self.critic_optimiser = torch.optim.Adam(self.critics.parameters(), foreach=True)
        self.replay = Replay()
        self.episode = 0
        self._demonstration = cache(self._demonstrate)
        self._held_out = cache(self._hold_out)

    def _environment(self, random: np.random.Generator, count: int) -> Environment:
        problems, settings = self._draw(random, count)
        return Environment([Slot(Scaled(p), np.arange(len(p.direct))) for p in problems], settings, self.device)

    def _demonstrate(self, number: int) -> imitation.Demonstration:
        random = np.random.default_rng((self.recipe.seed, _DEMONSTRATING, number))
        return imitation.demonstrate(self._environment(random, imitation.SLOTS), random)

    def _hold_out(self, number: int) -> Environment:
        """Draw a batch of slots that is the same for every seed."""
        return self._environment(np.random.default_rng((0, _HELD_OUT, number)), _HELD_OUT_SLOTS)

    def train_episode(self) -> None:
        recipe = self.recipe
        random = np.random.default_rng((recipe.seed, _TRAINING, self.episode))
        learning_rate = recipe.learning_rate * learning_rate_factor(self.episode / recipe.episodes)
        for optimiser in (self.actor_optimiser, self.critic_optimiser):
            optimiser.param_groups[0]["lr"] = learning_rate
        if recipe.method == "supervised":
            self._imitate(random)
        else:
            self._explore(self._environment(random, recipe.slots), random)
            if self.episode >= recipe.warm_up:
                self._learn_from_replay(random)
        self.episode += 1

    def _imitate(self, random: np.random.Generator) -> None:
        for _ in range(self.recipe.updates):
            losses = [self._imitation_loss(random, filtered=False) for _ in range(_SUPERVISED_BATCHES)]
            self._step_actor(torch.stack(losses).mean())

    def _learn_from_replay(self, random: np.random.Generator) -> None:
        """Step the critics on each minibatch, and the actor on one in every `actor_delay`."""
        recipe = self.recipe
        earlier_updates = self.episode * recipe.updates
        for update in range(earlier_updates + 1, earlier_updates + recipe.updates + 1):
            minibatch = self.replay.sample(random, recipe.minibatch, recipe.q_steps, recipe.discount)
            self._step_critics(minibatch)
            if update % recipe.actor_delay == 0:
                self._step_actor(self._actor_loss(minibatch, random))

    def _explore(self, environment: Environment, random: np.random.Generator) -> None:
        """Play one episode into the replay. The reward's own gradient, if it is used, waits in the actor's."""
        recipe = self.recipe
        warming = self.episode < self.recipe.warm_up
        differentiate = recipe.reward_gradient_weight > 0 and not warming
        shape = (recipe.epochs, recipe.slots, environment.users, ACTIONS)
        noise = torch.as_tensor(random.standard_normal(shape, np.float32), device=self.device)
        state = imitation.random_start(environment, random)
        seen = [observe(environment, state)]
        outputs = []
        rewards = []
        gains = []
        with torch.set_grad_enabled(differentiate):
            for epoch in range(recipe.epochs):
                if warming:
                    output = _WARM_UP_NOISE * noise[epoch]
                else:
                    output = self.actor(seen[-1]) + recipe.noise * noise[epoch]
                state = arrive(environment, act(state, output), state)
                outcome = state.outcome
                reward = outcome.reward if recipe.smooth_reward else environment.rounded(outcome.bitrate)[0]
                seen.append(observe(environment, state))
                outputs.append(output)
                rewards.append(reward.nan_to_num().clamp(min=_LOWEST_REWARD))
                if differentiate:
                    gains.append(_linearised_reward(state))
                    state = _with_less_credit(state)
        if differentiate:
            earned = torch.stack(rewards)
            nearness = _GAP / (earned.amax(0) - earned + _GAP)
            gain = (nearness / nearness.mean(0) * torch.stack(gains)).mean()
            (-recipe.reward_gradient_weight * gain).backward()
        self.replay.add(seen, outputs, rewards)

    def _step_critics(self, minibatch: list[Transitions]) -> None:
        """Take a step on the critics' loss (25): the mean of (Q_v(s, a) - y)^2 over the critics v.

        The target (24) is y = R + gamma^q min_v Q'_v(s', actor'(s')), for the q-step return R and the state s' after
        it. Primes mark the target networks. Values are in units of the reward, for an episode without end.
        """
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
        """The actor's loss (30): -omega_1 mean Q_1(s, actor(s)) + omega_2 times the filtered imitation loss.

        The first term gives the deterministic policy gradient (23).
        """
        self.critics.requires_grad_(False)
        values = torch.cat([self.critics(part.seen, self.actor(part.seen), 1)[0] for part in minibatch])
        self.critics.requires_grad_(True)
        loss = -self.recipe.critic_weight * values.mean() / self._value_unit
        if self.recipe.imitation_weight:
            loss = loss + self.recipe.imitation_weight * self._imitation_loss(random, filtered=True)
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
        early_rate = _FOLLOWING_EPISODES / (self.episode + _FOLLOWING_EPISODES)
        soft_update(self.target_actor, self.actor, max(self.recipe.soft_update, early_rate))

    @torch.no_grad()
    def held_out_scores(self) -> dict[str, float]:
        """Score the best epoch of one start, as means over slots never trained on. Utility is over the highest."""
        scores = []
        for environment in map(self._held_out, range(self.recipe.held_out)):
            start = arrive(environment, environment.start(range(len(environment.slots))))
            outcomes = [state.outcome for state in rollout(environment, self.target_actor, start, self.recipe.epochs)]
            utility, fits = environment.rounded(torch.stack([outcome.bitrate for outcome in outcomes]))
            reward = torch.stack([outcome.reward for outcome in outcomes]).nan_to_num().clamp(min=_LOWEST_REWARD)
            sum_rate = torch.stack([environment.sum_rate(outcome) for outcome in outcomes])
            feasible = fits.all(-1)
            by_epoch = torch.stack((reward, utility * feasible, sum_rate * feasible))  # (3, epochs, slots)
            scores.append(by_epoch.amax(1).mean(1))
        return dict(zip(("reward", "utility", "sum_rate"), torch.stack(scores).mean(0).tolist(), strict=True))

    def tensors(self) -> dict[str, Tensor]:
        """Gather all that `resume` needs."""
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


def _with_less_credit(state: State) -> State:
    """Keep the state's values, and scale by _CREDIT the gradient that flows back through it."""
    return state._replace(position=Position(*(torch.lerp(part.detach(), part, _CREDIT) for part in state.position)))


def _linearised_reward(state: State) -> Tensor:
    """For each slot, a number whose gradient is the reward's, from the slopes that the kernel has worked out."""
    beams = state.outcome.slope[:, : state.position.beams.shape[1]]
    phases = -state.outcome.field[:, 1]
    steepness = (beams.square().sum(1) + phases.square().sum(1)).sqrt()
    excess = (steepness[:, None] / _STEEPEST).clamp(min=1)
    beams = (beams / excess).nan_to_num()
    phases = (phases / excess).nan_to_num()
    return (beams * state.position.beams).sum(1) + (phases * state.position.phases).sum(1)


def _descend(optimiser: torch.optim.Optimizer) -> None:
    """Step along the clipped gradient, unless it is not finite."""
    norm = torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], _MAX_GRADIENT_NORM)
    if norm.isfinite():
        optimiser.step()
    optimiser.zero_grad()
