"""A trained actor as a solver (Algorithm 2), and its file."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import torch

from beamroom.common import progress
from beamroom.common.errors import InputError, naming
from beamroom.model.problem import Problem, Solution
from beamroom.solvers.policies.environment import Environment
from beamroom.solvers.policies.ravnet import Actor
from beamroom.solvers.policies.recipe import Recipe, recipe_from
from beamroom.solvers.policies.state import arrive, rollout
from beamroom.solvers.policies.weights import load_tensors, restore, save_tensors
from beamroom.solvers.relaxation.batched import cuda_device
from beamroom.solvers.relaxation.finish import finish, rounded_down
from beamroom.solvers.relaxation.slot import Plan, Scaled, Slot, best_of
from beamroom.solvers.settings import Settings, objective_of, solver_of

_KIND, _MAX_BYTES = "RavNet policy", 50_000_000
_LOADING = threading.Lock()
_STARTS = {"preview": 1, "live": 3, "thorough": 16}
_CROWDED = 2  # times as many where users outnumber antennas, since there the start decides who gets a private beam
_MOST_USER_STARTS = 96  # so that a crowd far outside the trained range still gets an answer in seconds
_AMBITIONS = (1.0, 0.1)
_MOST_EPOCHS = {"preview": 15, "live": 40}
_FINALISTS = 3  # single precision may misjudge a rung, so a few epochs are scored exactly


@dataclass(frozen=True, eq=False)
class Policy:
    actor: Actor
    epochs: int
    device: str = "cpu"

    def _episode(self, slot: Slot, settings: Settings, ambition: float) -> tuple[Plan | None, np.ndarray]:
        """The best epoch that serves all the slot's users, if there is one, and each user's best shortfall."""
        users, antennas = slot.model.direct.shape
        objective = objective_of(settings)
        starts = _STARTS[settings.effort] * (_CROWDED if users > antennas and settings.effort != "preview" else 1)
        starts = starts if settings.effort == "thorough" else min(starts, max(_MOST_USER_STARTS // users, 1))
        environment = Environment([slot] * starts, settings, self.device, ambition=ambition)
        states = []
        epochs = min(self.epochs, _MOST_EPOCHS.get(settings.effort, self.epochs))
        for state in rollout(environment, self.actor, arrive(environment, environment.start(range(starts))), epochs):
            progress.checkpoint()
            states.append((state.position.phases, state.outcome))
        bitrate, reward = (torch.stack([getattr(o, name) for _, o in states]) for name in ("bitrate", "reward"))
        utility, fits = environment.rounded(bitrate)
        utility = utility * fits.all(-1)
        reward = reward.nan_to_num(-1e30)
        merit = torch.where(
            fits.all(-1), utility.double() + 1e-4 * reward if objective.rewards_bitrate else reward, -torch.inf
        )
        plans = []
        for index in merit.flatten().topk(min(_FINALISTS, merit.numel())).indices.tolist():
            epoch, start = divmod(index, starts)
            phases, outcome = states[epoch]
            chosen = (phases[start].double(), outcome.beams[start], outcome.common_mbps[start].double())
            radians, beams, shares = (part.cpu().numpy() for part in chosen)
            if plan := rounded_down(slot, radians, beams, shares, objective):
                trail = utility[:, start] * environment.unit[start] * slot.scaled.step_mbps
                plans.append(replace(plan, progress=tuple(trail.tolist())))
        nearest = bitrate.flatten(0, 1)[reward.argmax()]
        lacking = (environment.tiles[0] * (environment.lowest * 1.5 - nearest).clamp(min=0)).sum(1)
        return best_of(*plans), lacking.nan_to_num().cpu().numpy()

    @torch.inference_mode()
    def solve(self, problem: Problem, settings: Settings) -> Solution:
        """Where the policy cannot serve everyone, it runs again caring for little else, and then without those
        who were furthest short."""
        started = time.perf_counter()
        scaled = Scaled(problem)
        users = scaled.hopeful
        plan = None
        while len(users) and plan is None:
            slot = Slot(scaled, users)
            for ambition in _AMBITIONS[: 1 if settings.effort == "preview" else None]:
                plan, lacking = self._episode(slot, settings, ambition)
                if plan:
                    break
            hopeless = int((lacking / slot.tile_count / scaled.ladder[0] - 0.5).clip(0).sum() / 2)
            users = np.delete(users, np.argsort(-lacking, kind="stable")[: max(hopeless, 1)])
        return finish(problem, plan, settings.scheme, started)


def save(path: Path, actor: Actor, recipe: Recipe, about: dict[str, Any]) -> None:
    save_tensors(path, _KIND, actor.state_dict(), {"recipe": recipe.model_dump(), **about})


@lru_cache(maxsize=8)
def _load(path: Path, device: str, _changed: int) -> Policy:
    tensors, about = load_tensors(path, _KIND, _MAX_BYTES)
    with naming(path):
        if not isinstance(stored := about.get("recipe"), dict):
            raise InputError("it does not say how it was trained")
        recipe = recipe_from(**{key: stored.get(key) for key in ("width", "epochs")})
        actor = Actor(recipe.width)
        restore(actor, tensors)
    return Policy(actor.to(device), recipe.epochs, device)


def load(settings: Settings) -> Callable[[Problem, Settings], Solution]:
    """A shipped policy by its name, or one in a file."""
    solver = solver_of(settings)
    path = solver.file or Path(str(resources.files("beamroom_models") / f"{solver.name}.safetensors"))
    if not path.is_file():
        raise InputError(f"{solver.name}: no such file")
    device = cuda_device() if settings.runs_on == "cuda" else "cpu"
    with _LOADING:  # the engine and a comparison may both ask for it first
        torch.set_num_threads(1)  # the tensors are so small that threads only wait for each other
        return _load(path.resolve(), device, path.stat().st_mtime_ns).solve
