"""Training from start to end: scoring on held-out slots, keeping the best actor, and resuming."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from beamroom.common import progress
from beamroom.common.errors import InputError, naming
from beamroom.solvers.policies import policy
from beamroom.solvers.policies.recipe import Check, Recipe, checkpoint_path
from beamroom.solvers.policies.weights import load_tensors, save_tensors
from beamroom.training.schedule import is_check
from beamroom.training.trainer import Draw, Trainer

_KIND = "training checkpoint"
_MAX_BYTES = 4_000_000_000
_SAVE_EVERY_S = 30.0


def _resume(trainer: Trainer, path: Path) -> tuple[list[Check], float]:
    """Restore the trainer from a checkpoint. Return the checks so far, and the seconds that were spent."""
    tensors, about = load_tensors(path, _KIND, _MAX_BYTES)
    with naming(path):
        if changed := [key for key, value in trainer.recipe if about["recipe"].get(key) != value]:
            was = ", ".join(f"{key} = {about['recipe'].get(key)}" for key in changed)
            raise InputError(f"that training had {was}; give the same to resume it, or choose another output")
        trainer.resume(tensors)
    return [Check(*check) for check in about["curve"]], about["seconds"]


def train(
    recipe: Recipe, draw: Draw, out: Path | None, device: str = "cpu", about: dict[str, Any] | None = None
) -> Iterator[list[Check]]:
    """Train, and yield the checks so far after each. `out` always holds the best actor, with a checkpoint beside it."""
    torch.set_num_threads(1)  # the tensors are so small that threads only wait for each other
    trainer = Trainer(recipe, draw, device)
    curve = list[Check]()
    earlier_s = 0.0
    if out and checkpoint_path(out).exists():
        curve, earlier_s = _resume(trainer, checkpoint_path(out))
        yield curve
    first = trainer.episode
    started = time.perf_counter()
    saved_s = 0.0
    while True:
        seconds = earlier_s + time.perf_counter() - started
        episode = trainer.episode
        is_due = is_check(episode, recipe.episodes, recipe.checks)
        checking = not curve or (is_due and curve[-1].episode < episode)  # a resumed episode is not checked again
        if checking:
            curve = [*curve, Check(episode, seconds, **trainer.held_out_scores())]
            is_best = curve[-1] is max(curve, key=lambda check: check.utility)
            if out and is_best:
                policy.save(out, trainer.target_actor, recipe, (about or {}) | {"best": curve[-1]._asdict()})
        if out and (checking or seconds - saved_s > _SAVE_EVERY_S):
            state = {"recipe": recipe.model_dump(), "curve": curve, "seconds": seconds}
            saved_s = seconds
            save_tensors(checkpoint_path(out), _KIND, trainer.tensors(), state)
        if checking:
            yield curve
        if episode >= recipe.episodes:
            return
        doing = f"Episode {episode:,} of {recipe.episodes:,}"
        progress.report(
            progress.Progress.since(
                started, episode - first, recipe.episodes - episode, episode / recipe.episodes, doing
            )
        )
        trainer.train_episode()
