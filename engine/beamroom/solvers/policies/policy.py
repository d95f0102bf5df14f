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
from beamroom.solvers.settings import Effort, Settings, objective_of, solver_of

_KIND, _MAX_BYTES = "RavNet policy", 50_000_000
_LOADING = threading.Lock()
_STARTS = {"preview": 1, "live": 3, "thorough": 16}
_CROWDED = 2  # times as many where users outnumber antennas, since there the start decides who gets a private beam
_MOST_USER_STARTS = 96  # so that a crowd far outside the trained range still gets an answer in seconds
_REWARD_WEIGHTS = (1.0, 0.1)  # against the penalty under the lowest bitrate; the second is for a slot near outage
_MOST_EPOCHS = {"preview": 15, "live": 40}
_FINALISTS = 3  # single precision may misjudge a rung, so a few epochs are scored exactly
_TIE_WEIGHT = 1e-4  # of the smooth reward, which settles a tie in the rounded utility
_SAFE_RUNGS = 1.5  # times the lowest bitrate: a user with less than this is counted as short
_WORST_REWARD = -1e30  # stands for NaN


def _start_count(slot: Slot, effort: Effort) -> int:
    users, antennas = slot.model.direct.shape
    starts = _STARTS[effort]
    if users > antennas and effort != "preview":
        starts *= _CROWDED
    if effort == "thorough":
        return starts
    return min(starts, max(_MOST_USER_STARTS // users, 1))


def _without_neediest(slot: Slot, shortfall: np.ndarray) -> np.ndarray:
    """The slot's users, less those who were furthest short: one for each two whole users' worth that was missing."""
    missing_share = (shortfall / slot.tile_count / slot.scaled.ladder[0] - (_SAFE_RUNGS - 1)).clip(0)
    count = max(int(missing_share.sum() / 2), 1)
    return np.delete(slot.users, np.argsort(-shortfall, kind="stable")[:count])


@dataclass(frozen=True, eq=False)
class Policy:
    actor: Actor
    epochs: int
    device: str = "cpu"

    def _episode(self, slot: Slot, settings: Settings, reward_weight: float) -> tuple[Plan | None, np.ndarray]:
        """The best epoch that serves all the slot's users, if there is one, and each user's least shortfall."""
        objective = objective_of(settings)
        starts = _start_count(slot, settings.effort)
        environment = Environment([slot] * starts, settings, self.device, reward_weight=reward_weight)
        epochs = min(self.epochs, _MOST_EPOCHS.get(settings.effort, self.epochs))
        phases, outcomes = [], []
        for state in rollout(environment, self.actor, arrive(environment, environment.start(range(starts))), epochs):
            progress.checkpoint()
            phases.append(state.position.phases)
            outcomes.append(state.outcome)

        # Each of these begins with the axes (epochs, starts).
        bitrate = torch.stack([outcome.bitrate for outcome in outcomes])
        reward = torch.stack([outcome.reward for outcome in outcomes]).nan_to_num(_WORST_REWARD)
        utility, has_lowest_rung = environment.rounded(bitrate)
        serves_all = has_lowest_rung.all(-1)
        utility = utility * serves_all
        merit = utility.double() + _TIE_WEIGHT * reward if objective.rewards_bitrate else reward
        merit = torch.where(serves_all, merit, -torch.inf)

        plans = []
        for index in merit.flatten().topk(min(_FINALISTS, merit.numel())).indices.tolist():
            epoch, start = divmod(index, starts)
            radians = phases[epoch][start].double().cpu().numpy()
            beams = outcomes[epoch].beams[start].cpu().numpy()
            shares = outcomes[epoch].common_mbps[start].double().cpu().numpy()
            if plan := rounded_down(slot, radians, beams, shares, objective):
                trail = utility[:, start] * environment.unit[start] * slot.scaled.step_mbps
                plans.append(replace(plan, progress=tuple(trail.tolist())))
        nearest = bitrate.flatten(0, 1)[reward.argmax()]
        shortfall = (environment.tiles[0] * (environment.lowest * _SAFE_RUNGS - nearest).clamp(min=0)).sum(1)
        return best_of(*plans), shortfall.nan_to_num().cpu().numpy()

    def _plan(self, scaled: Scaled, settings: Settings) -> Plan | None:
        weights = _REWARD_WEIGHTS[:1] if settings.effort == "preview" else _REWARD_WEIGHTS
        users = scaled.hopeful
        while len(users):
            slot = Slot(scaled, users)
            for weight in weights:
                plan, shortfall = self._episode(slot, settings, weight)
                if plan:
                    return plan
            users = _without_neediest(slot, shortfall)
        return None

    @torch.inference_mode()
    def solve(self, problem: Problem, settings: Settings) -> Solution:
        """Run the actor from a few starts, and round its best epoch down.

        Where that does not serve everyone, it runs again caring for little else, and then without the neediest users.
        """
        started = time.perf_counter()
        return finish(problem, self._plan(Scaled(problem), settings), settings.scheme, started)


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
