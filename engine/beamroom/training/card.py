"""A model's card: how it was trained and how well it does, as Markdown."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from beamroom.solvers.policies import TRAINED_ON
from beamroom.solvers.policies.recipe import Check, Recipe
from beamroom.solvers.registry import DEFAULT
from beamroom.training.outputs import CARD_HEADING
from beamroom.training.scoring import HeldOutRow


def card_text(name: str, facts: Mapping[str, object], about: Sequence[str], table: Sequence[Sequence[str]]) -> str:
    """Lay out a card. `about` introduces the table of held-out figures, whose first row is its header."""
    versions = ", ".join(f"{package} {version(package)}" for package in ("beamroom", "torch"))
    listed = [f"- {title}: {fact}" for title, fact in {**facts, "Versions": versions}.items()]
    header, *body = table
    rule = ["---"] * len(header)
    rows = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
    return "\n".join([f"# {name}", "", *listed, "", CARD_HEADING, "", *about, "", *rows, ""])


def _method_words(recipe: Recipe) -> str:
    if recipe.method == "supervised":
        return "the imitation loss (26) alone, on the iterations of `ao`"
    if recipe.reward_gradient_weight:
        return "Algorithm 1, **plus the gradient of the reward through each episode**, which the paper does not use"
    return "Algorithm 1"


def policy_facts(recipe: Recipe, command: str, device: str, curve: Sequence[Check]) -> dict[str, object]:
    best = max(curve, key=lambda check: check.utility)
    users, antennas, elements = TRAINED_ON.values()
    where = "CUDA" if device == "cuda" else f"one {platform.machine()} core"
    return {
        "Command": f"`{command}`",
        "Method": _method_words(recipe),
        "Seed": recipe.seed,
        "Training time": f"{curve[-1].seconds / 60:.1f} min on {where}",
        "Kept": f"the best of {len(curve)} checks, after {best.episode:,} of {recipe.episodes:,} episodes",
        "Range": f"{users[0]} to {users[-1]} users, {antennas[0]} to {antennas[-1]} antennas, 0 to {elements[-1]:,} "
        "elements, both channel models, all three schemes and both objectives",
        "Trained on": "random rooms with synthetic audiences, 4 x 6 tiles, and the default ladder and kappa",
    }


def held_out_caption(slots: int, audience: str) -> list[str]:
    return [
        f"Utility as a share of `{DEFAULT.name}`'s, over {slots} slots of each set ({audience}).",
        "`served` and `ms` (the median, on one core) are this model's.",
    ]


def _cell_text(column: str, value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:.1f}" if column == "ms" else f"{value:.3f}"


def held_out_table(rows: Sequence[HeldOutRow]) -> list[list[str]]:
    header = list(rows[0])
    return [header, *([_cell_text(column, row[column]) for column in header] for row in rows)]
