"""`beamroom train`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from beamroom.cli import options
from beamroom.cli.options import Force
from beamroom.cli.output import print_json, print_notes, print_rows, showing_progress
from beamroom.cli.prediction import train_and_show
from beamroom.cli.studies import Preset, show_scores
from beamroom.common.errors import InputError
from beamroom.papers.studies.catalogue import NAMES, Name
from beamroom.solvers import settings
from beamroom.solvers.registry import DEFAULT

if TYPE_CHECKING:
    from beamroom.solvers.policies.recipe import Check
    from beamroom.training.policies import Training


_INTERRUPTED = 130  # the shell's status after Ctrl+C


@contextmanager
def _if_interrupted(advice: Callable[[], list[str]]) -> Iterator[None]:
    """On Ctrl+C, say how to resume, and stop."""
    try:
        yield
    except KeyboardInterrupt:
        print_notes(advice())
        raise Exit(_INTERRUPTED) from None


def _show_check(curve: list[Check]) -> None:
    check = curve[-1]
    print_notes([f"After {check.episode:,} episodes: held-out reward {check.reward:.4f}, utility {check.utility:.4f}"])


def _train_policy(training: Training, as_json: bool) -> None:
    from beamroom.training.policies import run_training

    def advice() -> list[str]:
        if not training.out.exists():
            return []
        return [f"Interrupted. The best so far is in {training.out}; run the same command again to resume."]

    with _if_interrupted(advice), showing_progress(_show_check):
        report = run_training(training)
    if as_json:
        print_json(report)
    else:
        print(f"Utility as a share of {DEFAULT.name}'s, on slots that were not trained on:")
        print_rows(report["held_out"])
        print(f"\nThe card is {report['card']}. Use the model with --solver {training.out}")


def train(
    method: Annotated[
        Literal["grail", "supervised", "predictor", Name],
        Argument(case_sensitive=False, help="A policy, the predictor of gaze, or a study's learners."),
    ] = "grail",
    out: Annotated[
        Path | None, Option(help="my-METHOD.safetensors by default. Run the command again to resume.")
    ] = None,
    force: Force = False,
    seed: int = 0,
    episodes: Annotated[int | None, Option(help="As many as for the shipped model by default.")] = None,
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the recipe, such as q_steps=1.")
    ] = None,
    device: Annotated[settings.Device, Option(help="auto is the CPU.")] = "auto",
    traces: Annotated[
        Path | None, Option(help="Real head traces: for a policy's card, or to train the predictor or edge-caching on.")
    ] = None,
    video: options.VideoName = None,
    held_out: Annotated[
        list[Path] | None, Option(help="Another dataset, on which a predictor's card scores it. It may be repeated.")
    ] = None,
    preset: Preset = "default",
    workers: Annotated[int | None, Option(min=1, max=1024, help="For a study. One for each core by default.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Train a policy on random rooms, the predictor on head traces, or a study's learners, and write a card."""
    out = out or Path(f"my-{method}.safetensors")
    changes = options.changes_from(overrides)
    if method == "predictor":
        if episodes is not None or device == "cuda" or preset != "default" or workers:
            raise InputError("the predictor trains on one core, and its length is changed with --set steps=N")
        train_and_show(out, traces, video, held_out or (), {"seed": seed} | changes, force, as_json)
        return
    if held_out:
        raise InputError("--held-out is for the predictor")
    if method in NAMES:
        if episodes is not None or device == "cuda":
            raise InputError("a study trains on the CPU, and its length is changed with --set, not --episodes")
        from beamroom.api.papers import train_study
        from beamroom.training.outputs import card_path

        advice = "Interrupted. The finished learners are kept; run the same command again to resume."
        with _if_interrupted(lambda: [advice]), showing_progress():
            scores = train_study(
                method, out, changes, preset=preset, seed=seed, traces=traces, video=video, workers=workers, force=force
            )
        show_scores(scores, as_json, model=str(out), card=str(card_path(out)))
        print_notes([f"The card is {card_path(out)}. Use the model with beamroom study {method} --model {out}"])
        return
    if preset != "default" or video or workers:
        raise InputError(f"--preset, --video and --workers are for the studies: {', '.join(NAMES)}")
    from beamroom.solvers.policies.recipe import recipe_from
    from beamroom.training.policies import Training

    chosen: dict[str, object] = {"method": method, "seed": seed}
    if episodes is not None:
        chosen["episodes"] = episodes
    recipe = recipe_from(**(chosen | changes))
    _train_policy(Training(recipe, out, device, traces, force=force), as_json)
