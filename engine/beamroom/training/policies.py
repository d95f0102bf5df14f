"""`beamroom train`: a policy trained on random rooms, set beside the other solvers on unseen slots, with its card."""

import platform
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.common.files import replacing
from beamroom.common.outputs import Kind, claim, ends_of
from beamroom.model.problem import Problem, Solution
from beamroom.numeric.warm_up import warm_up
from beamroom.simulation.frames import compiled_parts, problem_of
from beamroom.solvers.policies import TRAINED_ON
from beamroom.solvers.policies.recipe import Check, Recipe, checkpoint_path, recipe_from
from beamroom.solvers.settings import Device, Settings
from beamroom.solvers.solving import solve_problem
from beamroom.training.problem_sets import SETS, scene_of
from beamroom.training.random_rooms import random_problems

_HEADING = "## Held-out figures"
TRAINING_PARTS = compiled_parts(Settings("ao"), Settings("grail"))  # the teacher's, and the policy's


class Training(NamedTuple):
    recipe: Recipe
    out: Path
    device: Device = "auto"
    traces: Path | None = None  # for the card's figures only
    card_slots: int = 24
    force: bool = False

    @property
    def command(self) -> str:
        usual = recipe_from(method=self.recipe.method)
        changed = [
            f"--set {key}={str(value).lower()}"
            for key, value in self.recipe
            if key != "seed" and value != getattr(usual, key)
        ]
        return " ".join(
            ["beamroom train", self.recipe.method, f"--seed {self.recipe.seed}", *changed, f"--out {self.out.name}"]
        )

    def checked(self) -> "Training":
        check_output(self.out, self.force)
        if self.traces:
            scene_of("paper", 0, self.traces)
        return self


def card_path(model: Path) -> Path:
    return model.with_suffix(".md")


def check_output(out: Path, force: bool = False) -> None:
    """A model is replaced only by its own training, which the checkpoint beside it shows."""
    if out.suffix.lower() != ".safetensors":
        raise InputError(f"{out}: a model's name should end in .safetensors")
    resuming = checkpoint_path(out).exists()

    def is_card(path: Path) -> bool:
        return (
            resuming and path.read_bytes().startswith(f"# {out.stem}".encode()) and _HEADING.encode() in ends_of(path)
        )

    claim(out, Kind("a model with a checkpoint to resume from", lambda _: resuming), force=force)
    claim(card_path(out), Kind("the card of this training", is_card), force=force)


def card_text(name: str, facts: dict[str, Any], about: list[str], table: list[list[str]]) -> str:
    """`about` introduces the table of held-out figures, whose first row is its header."""
    rows = [f"| {' | '.join(row)} |" for row in (table[0], ["---"] * len(table[0]), *table[1:])]
    listed = [f"- {title}: {fact}" for title, fact in facts.items()]
    return "\n".join([f"# {name}", "", *listed, "", _HEADING, "", *about, "", *rows, ""])


def held_out_figures(
    policies: dict[str, Callable[[Problem], Solution]], seed: int, slots: int, traces: Path | None = None
) -> list[dict[str, Any]]:
    """For each kind of slot, each policy's utility as a share of `fast`'s. Time and service are the first policy's."""
    rows = []
    for number, name in enumerate(SETS):
        progress.report(progress.Progress(number / len(SETS), f"Scoring on {name}"))
        scene = scene_of(name, seed, traces, spread_over=slots)
        problems = [problem_of(scene, slot) for slot in range(slots)]
        solvers = policies | {solver: solver_named(solver) for solver in ("ao", "fast")}
        found = {label: [solve(problem) for problem in problems] for label, solve in solvers.items()}
        best = sum(solution.utility for solution in found.pop("fast"))
        first = next(iter(found.values()))
        rows.append(
            {"set": name}
            | {label: sum(solution.utility for solution in solutions) / best for label, solutions in found.items()}
            | {"served": float(np.mean([solution.served for solution in first]))}
            | {"ms": 1e3 * float(np.median([solution.solve_seconds for solution in first]))}
        )
    return rows


def solver_named(name: str) -> Callable[[Problem], Solution]:
    return lambda problem: solve_problem(problem, Settings(name))


def untrained(recipe: Recipe) -> Callable[[Problem], Solution]:
    """The network as that recipe's training begins."""
    from beamroom.solvers.policies.policy import Policy
    from beamroom.training.trainer import Trainer

    policy = Policy(Trainer(recipe, random_problems).actor, recipe.epochs)
    return lambda problem: policy.solve(problem, Settings())


def _card(training: Training, device: str, curve: Sequence[Check], rows: list[dict[str, Any]]) -> str:
    recipe = training.recipe
    best = max(curve, key=lambda check: check.utility)
    method = "Algorithm 1" if recipe.method == "grail" else "the imitation loss (26) alone, on the iterations of `ao`"
    if recipe.method == "grail" and recipe.reward_gradient_weight:
        method += ", **plus the gradient of the reward through each episode**, which the paper does not use"
    users, antennas, elements = TRAINED_ON.values()
    where = "CUDA" if device == "cuda" else f"one {platform.machine()} core"
    facts = {
        "Command": f"`{training.command}`",
        "Method": method,
        "Seed": recipe.seed,
        "Training time": f"{curve[-1].seconds / 60:.1f} min on {where}",
        "Kept": f"the best of {len(curve)} checks, after {best.episode:,} of {recipe.episodes:,} episodes",
        "Range": f"{users[0]} to {users[-1]} users, {antennas[0]} to {antennas[-1]} antennas, 0 to {elements[-1]:,} "
        "elements, both channel models, all three schemes and both objectives",
        "Trained on": "random rooms with synthetic audiences, 4 x 6 tiles, and the default ladder and kappa",
        "Versions": ", ".join(f"{name} {version(name)}" for name in ("beamroom", "torch")),
    }
    audience = scene_of("paper", 0, training.traces).audience_label
    cells = [
        [f"{v:.1f}" if k == "ms" else f"{v:.3f}" if isinstance(v, float) else v for k, v in row.items()] for row in rows
    ]
    about = [
        f"Utility as a share of `fast`'s, over {training.card_slots} slots of each set ({audience}).",
        "`served` and `ms` (the median, on one core) are this model's.",
    ]
    return card_text(training.out.stem, facts, about, [list(rows[0]), *cells])


def run_training(training: Training) -> dict[str, Any]:
    """Reports its progress, and the curve after each check."""
    from beamroom.solvers.relaxation.batched import cuda_device
    from beamroom.training import checkpoints

    recipe, out, wanted, traces, slots, _ = training.checked()
    device = cuda_device() if Settings(recipe.method, device=wanted).runs_on == "cuda" else "cpu"
    warm_up(*TRAINING_PARTS)
    for curve in checkpoints.train(recipe, random_problems, out, device, {"command": training.command}):
        progress.report(curve)
    rows = held_out_figures({"this model": solver_named(str(out)), "untrained": untrained(recipe)}, 1, slots, traces)
    with replacing(card_path(out)) as scratch:
        scratch.write_text(_card(training, device, curve, rows), "utf-8")
    about = {"model": str(out), "card": str(card_path(out)), "device": device, "seconds": curve[-1].seconds}
    return about | {"curve": [check._asdict() for check in curve], "held_out": rows}


def train(
    out: str | Path, method: str = "grail", *, device: Device = "auto", force: bool = False, **recipe: Any
) -> dict[str, Any]:
    """Train a policy into `out`, or resume doing so. The keywords are those of `beamroom train --set`."""
    return run_training(
        Training(recipe_from(method=method, **recipe), Path(out), Settings(device=device).device, force=force)
    )
