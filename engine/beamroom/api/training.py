"""`beamroom.train`."""

from pathlib import Path
from typing import TypedDict, Unpack

from beamroom.solvers.policies.recipe import Method, recipe_from
from beamroom.solvers.settings import Device, Settings
from beamroom.training.policies import Training, TrainingReport, run_training


class RecipeOptions(TypedDict, total=False):
    """The keys of `beamroom train --set`. `Recipe` has their meanings, defaults and limits."""

    seed: int
    episodes: int
    slots: int
    epochs: int
    width: int
    learning_rate: float
    minibatch: int
    updates: int
    critics: int
    q_steps: int
    discount: float
    soft_update: float
    actor_delay: int
    noise: float
    warm_up: int
    demonstrations: int
    critic_weight: float
    imitation_weight: float
    reward_gradient_weight: float
    smooth_reward: bool
    held_out: int
    checks: int


def train(
    out: str | Path,
    method: Method = "grail",
    *,
    device: Device = "auto",
    force: bool = False,
    **recipe: Unpack[RecipeOptions],
) -> TrainingReport:
    """Train a policy into the file `out`, or resume doing so, and write its card beside it."""
    checked_device = Settings(device=device).device
    return run_training(Training(recipe_from(method=method, **recipe), Path(out), checked_device, force=force))
