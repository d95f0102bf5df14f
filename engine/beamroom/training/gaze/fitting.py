"""Fitting the network's quantiles to examples, with torch."""

import time
from collections.abc import Iterator

import numpy as np
import torch

from beamroom.common import progress
from beamroom.prediction import network
from beamroom.prediction.learned import shipped
from beamroom.training.gaze.examples import Examples
from beamroom.training.gaze.recipe import GazeCheck, GazeRecipe
from beamroom.training.schedule import is_check, learning_rate_factor

_WIDTH = 64
_LONGEST_GRADIENT = 1.0
_REPORT_EVERY = 100  # steps
_LEVELS = [torch.tensor(levels, dtype=torch.float32) for levels in (network.LONGITUDE_LEVELS, network.LATITUDE_LEVELS)]


def _first_weights(recipe: GazeRecipe, random: np.random.Generator) -> dict[str, np.ndarray]:
    if not recipe.from_scratch:
        return dict(shipped().weights)
    shapes = network.shapes(_WIDTH)
    return {name: random.uniform(-1, 1, shape) / np.sqrt(shape[0]) for name, shape in shapes.items()}


def _loss(weights: network.Weights, inputs: torch.Tensor, turns: torch.Tensor) -> torch.Tensor:
    """The pinball loss, whose minimum is at the true quantiles. It is weighted so that the tails count as well."""
    losses = []
    for quantiles, turn, levels in zip(network.quantiles(torch, weights, inputs), turns.T, _LEVELS, strict=True):
        error = turn[:, None] - quantiles.sinh()
        losses.append(torch.maximum(levels * error, (levels - 1) * error) / (levels * (1 - levels)).sqrt())
    return torch.cat(losses, 1).mean()


def fit(
    recipe: GazeRecipe, examples: Examples, held_out: Examples
) -> Iterator[tuple[GazeCheck, dict[str, np.ndarray]]]:
    """Train, and give each check with the weights at that time. The first is from before any step."""
    torch.set_num_threads(1)  # the tensors are so small that threads only wait for each other
    started = time.perf_counter()
    random = np.random.default_rng(recipe.seed)
    weights = {
        name: torch.tensor(array, dtype=torch.float32, requires_grad=True)
        for name, array in _first_weights(recipe, random).items()
    }
    optimiser = torch.optim.AdamW(weights.values(), recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda done: learning_rate_factor(done / recipe.steps))

    @torch.no_grad()
    def check(step: int) -> tuple[GazeCheck, dict[str, np.ndarray]]:
        loss = float(_loss(weights, *map(torch.from_numpy, held_out)))
        arrays = {name: tensor.detach().numpy().copy() for name, tensor in weights.items()}
        return GazeCheck(step, time.perf_counter() - started, loss), arrays

    yield check(0)
    for step in range(1, recipe.steps + 1):
        chosen = random.integers(len(examples.inputs), size=recipe.batch)
        optimiser.zero_grad()
        _loss(weights, *(torch.from_numpy(array[chosen]) for array in examples)).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), _LONGEST_GRADIENT)
        optimiser.step()
        schedule.step()
        if step % _REPORT_EVERY == 0:
            doing = f"Step {step:,} of {recipe.steps:,}"
            progress.report(progress.Progress.since(started, step, recipe.steps - step, step / recipe.steps, doing))
        if is_check(step, recipe.steps, recipe.checks):
            yield check(step)
