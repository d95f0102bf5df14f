"""Algorithm 1, and the same agents unfederated. Each node learns from its own users, and only weights travel."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from beamroom.papers.studies.agents import Dqn, Memory, Perceptrons, falling, layers_of
from beamroom.papers.studies.curves import Curves, record
from beamroom.papers.studies.definition import TRAINING, VALIDATION, Run
from beamroom.papers.studies.edge_caching.clusters import Region, region_of
from beamroom.papers.studies.edge_caching.demand import requests, sharp_shares
from beamroom.papers.studies.edge_caching.methods import means
from beamroom.papers.studies.edge_caching.policies import ACTIONS, LEARNERS, STATES, best_action, greedy, observe
from beamroom.papers.studies.edge_caching.stream import LEVELS, Stream
from beamroom.training.replay import soft_update
from beamroom.training.schedule import is_check, learning_rate_factor

_CHECKS = 12
_VALIDATION_REQUESTS = 1500
_EXPLORATION = (0.9, 0.05)  # the chance of a random action, at first and from half way
_LOWEST_REWARD = -20
_REWARD_SCALE = 5


def average(agents: Dqn, region: Region) -> None:
    """Give the agents of each cluster the mean of their weights, as in (12)."""
    for members in region.members:
        agents.share(members, members)


def learn(run: Run) -> tuple[dict[str, Tensor], Curves]:
    learner, seed, system, recipe, recording = run
    rules, learns = LEARNERS[learner]
    region = region_of(system)
    shares = sharp_shares(system, recording)
    random = np.random.default_rng((TRAINING, seed))
    size = STATES[recipe.state]
    nodes = system.nodes
    members = 1 if learns == "centrally" else nodes
    network = Perceptrons((size, *recipe.hidden, ACTIONS), random, members)
    agents = Dqn(network, recipe.discount, recipe.learning_rate, recipe.optimiser == "sgd")
    layers = [layers_of(network.state_dict(), member) for member in range(members)]
    memory = Memory(recipe.memory * nodes // members, size, 1, members)
    waiting: dict[int, tuple[np.ndarray, list[int], float]] = {}  # a transition ends at that user's next request
    curves = Curves()
    rewards = list[float]()
    losses = list[float]()

    def update(along: float) -> None:
        """One step of every agent."""
        if min(memory.added):
            losses.append(agents.learn(memory.sample(random, recipe.batch), learning_rate_factor(along)))

    for done in range(1, recipe.requests + 1):
        if (done - 1) % recipe.stream_requests == 0:
            sizes = np.rint(region.cache_chunks * recipe.cache_variety ** random.uniform(-1, 1)).clip(1)
            coming = requests(system, region, TRAINING, seed, done)
            stream = Stream(system, replace(region, cache_chunks=sizes), shares, coming, rules)
            waiting.clear()
        user = stream.request.user
        member = stream.node % members
        state = observe(stream, size)
        if user in waiting:
            memory.add(*waiting[user], state, member=member)
        along = (done - 1) / recipe.requests
        exploring = random.random() < falling(*_EXPLORATION, 2 * along)
        action = int(random.integers(ACTIONS)) if exploring else best_action(layers[member], state)
        served = stream.serve(*divmod(action, len(LEVELS)))
        shaped_reward = max(served.score + recipe.credit * served.gain, _LOWEST_REWARD) / _REWARD_SCALE
        waiting[user] = state, [action], shaped_reward
        rewards.append(served.score)
        if done % members == 0:
            update(along)
        if done % (members * recipe.copy_steps) == 0:
            soft_update(agents.target_network, network, 1.0)
        if learns == "federated" and (done % recipe.round_requests == 0 or done == recipe.requests):
            average(agents, region)
            if recipe.head_trains:
                update(along)
                for cluster, head in zip(region.members, region.heads, strict=True):
                    agents.share(cluster, [head])
        if is_check(done, recipe.requests, _CHECKS):
            unseen = Stream(system, region, shares, requests(system, region, VALIDATION, 0), rules)
            held_out = means(unseen, greedy(network.state_dict(), nodes), _VALIDATION_REQUESTS)
            record(curves, x=done, held_out=held_out["score"], qoe=held_out["qoe"])
            record(curves, loss=np.mean(losses or [0]), loss_deviation=np.std(losses or [0]))
            record(curves, reward=np.mean(rewards), reward_deviation=np.std(rewards))
            rewards.clear()
            losses.clear()
    alike = learns == "federated" and system.clusters == 1
    return {name: tensor[:1] if alike else tensor for name, tensor in network.state_dict().items()}, curves
