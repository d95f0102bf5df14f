"""Figs. 5 and 11: Algorithm 1 on slots of the paper's size, with a smaller network, minibatch and episode."""

import hashlib
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from beamroom.common import progress
from beamroom.experiments.experiment import code_digest
from beamroom.experiments.journal import Work
from beamroom.io.sources import open_scene
from beamroom.model.estimate import Estimate
from beamroom.model.metrics import FROM_ZERO
from beamroom.model.problem import Problem
from beamroom.numeric.warm_up import warm_up
from beamroom.plotting.chart import Chart, Point
from beamroom.solvers.policies.recipe import Recipe, recipe_from
from beamroom.solvers.settings import Settings
from beamroom.training.policies import TRAINING_PARTS
from beamroom.training.random_rooms import SEED_LIMIT, random_slots

SEEDS = 3
# Table II's learning rate and loss weights. At 1 W the reward is soon at its cap, so these slots have 10 mW.
_PUBLISHED: dict[str, Any] = {
    "learning_rate": 5e-4,
    "critic_weight": 1e-3,
    "imitation_weight": 1,
    "reward_gradient_weight": 0,
}
_SMALL: dict[str, Any] = {
    "epochs": 15,
    "slots": 4,
    "width": 32,
    "updates": 4,
    "minibatch": 128,
    "noise": 0.1,
    "demonstrations": 12,
    "checks": 6,
    "held_out": 2,
}
CURVES: dict[str, dict[str, dict[str, Any]]] = {  # changes to the recipe, by figure and by curve
    "5": {
        "α = 0.0005, minibatch 128": {},
        "α = 0.0005, minibatch 16": {"minibatch": 16},
        "α = 0.00001, minibatch 128": {"learning_rate": 1e-5},
    },
    "11": {
        "Algorithm 1": {},
        "no reward approximation": {"smooth_reward": False},
        "no q-step return": {"q_steps": 1},
        "no imitation": {"imitation_weight": 0},
        "plus the reward's gradient": {"reward_gradient_weight": 1, "imitation_weight": recipe_from().imitation_weight},
    },
}


def _paper_problems(random: np.random.Generator, count: int) -> tuple[list[Problem], Settings]:
    scene = open_scene("paper", {"seed": int(random.integers(SEED_LIMIT)), "radio.power_dbm": 10})
    return random_slots(random, scene, count), Settings()


def _curve(recipe: Recipe) -> dict[str, Any]:
    from beamroom.training import checkpoints

    warm_up(*TRAINING_PARTS)
    with progress.listening(None):
        *_, curve = checkpoints.train(recipe, _paper_problems, None)
    iterations = [check.episode * recipe.updates for check in curve]
    return {"iterations": iterations, "sum_rate": [check.sum_rate for check in curve]}


def _recipes(changes: Mapping[str, Any], episodes: int) -> dict[str, Recipe]:
    """A curve's recipe for each seed, by its key in the journal."""
    recipes = {}
    for seed in range(SEEDS):
        recipe = recipe_from(**{**_PUBLISHED, **_SMALL, **changes}, episodes=episodes, seed=seed)
        key = hashlib.sha256(code_digest() + recipe.model_dump_json().encode()).hexdigest()[:20]
        recipes[key] = recipe
    return recipes


def training_work(figure: str, episodes: int) -> dict[str, Work]:
    return {
        key: partial(_curve, recipe)
        for changes in CURVES[figure].values()
        for key, recipe in _recipes(changes, episodes).items()
    }


def training_chart(figure: str, episodes: int, figures: Mapping[str, Mapping[str, Any]]) -> Chart:
    series = {}
    for name, changes in CURVES[figure].items():
        curves = [figures[key] for key in _recipes(changes, episodes)]
        samples = zip(*(curve["sum_rate"] for curve in curves), strict=True)
        series[name] = [
            Point(x, Estimate.of(each, FROM_ZERO)) for x, each in zip(curves[0]["iterations"], samples, strict=True)
        ]
    caption = f"paper model at 10 mW, synthetic audience, {_SMALL['epochs']} epochs; 95% intervals, {SEEDS} seeds"
    return Chart("Training iterations", "Held-out sum-rate (bit/s/Hz)", series, caption=caption)
