"""A policy's training as a whole: train it on random rooms, score it on unseen slots, and write its card."""

from pathlib import Path
from typing import NamedTuple, TypedDict

from beamroom.common import progress
from beamroom.numeric.warm_up import warm_up
from beamroom.simulation.frames import compiled_parts
from beamroom.solvers.paper import AO
from beamroom.solvers.policies import GRAIL
from beamroom.solvers.policies.recipe import Recipe, recipe_from
from beamroom.solvers.settings import Device, Settings
from beamroom.training import card
from beamroom.training.outputs import card_path, claim_outputs, save_card
from beamroom.training.problem_sets import scene_of
from beamroom.training.random_rooms import random_problems
from beamroom.training.scoring import HeldOutRow, held_out_figures, solving_with, untrained

TRAINING_PARTS = compiled_parts(Settings(AO.name), Settings(GRAIL.name))  # the teacher's, and the policy's
_CARD_SEED = 1


class Training(NamedTuple):
    """A training that is asked for."""

    recipe: Recipe
    out: Path
    device: Device = "auto"
    traces: Path | None = None  # for the card's figures only
    card_slots: int = 24
    force: bool = False

    @property
    def command(self) -> str:
        """The command line that repeats it."""
        usual = recipe_from(method=self.recipe.method)
        words = ["beamroom train", self.recipe.method, f"--seed {self.recipe.seed}"]
        for key, value in self.recipe:
            if key != "seed" and value != getattr(usual, key):
                words.append(f"--set {key}={str(value).lower()}")
        return " ".join([*words, f"--out {self.out.name}"])

    def checked(self) -> Training:
        """Return it, or raise InputError now if its outputs or its traces would stop it later."""
        claim_outputs(self.out, self.force)
        if self.traces:
            scene_of("paper", 0, self.traces)
        return self


class TrainingReport(TypedDict):
    """What `beamroom train --json` prints."""

    model: str
    card: str
    device: str
    seconds: float
    curve: list[dict[str, float]]  # the fields of each `Check`
    held_out: list[HeldOutRow]


def run_training(training: Training) -> TrainingReport:
    """Train, or resume. It reports its progress, and the list of checks so far after each one."""
    from beamroom.solvers.relaxation.batched import cuda_device
    from beamroom.training import checkpoints

    training.checked()
    recipe = training.recipe
    out = training.out
    wants_cuda = Settings(recipe.method, device=training.device).runs_on == "cuda"
    device = cuda_device() if wants_cuda else "cpu"
    warm_up(*TRAINING_PARTS)
    for curve in checkpoints.train(recipe, random_problems, out, device, {"command": training.command}):
        progress.report(curve)

    policies = {"this model": solving_with(str(out)), "untrained": untrained(recipe)}
    rows = held_out_figures(policies, _CARD_SEED, training.card_slots, training.traces)
    facts = card.policy_facts(recipe, training.command, device, curve)
    caption = card.held_out_caption(training.card_slots, scene_of("paper", 0, training.traces).audience_label)
    save_card(out, card.card_text(out.stem, facts, caption, card.held_out_table(rows)))
    return TrainingReport(
        model=str(out),
        card=str(card_path(out)),
        device=device,
        seconds=curve[-1].seconds,
        curve=[check._asdict() for check in curve],
        held_out=rows,
    )
