"""`beamroom train`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from beamroom.cli import options
from beamroom.cli.output import Force, print_json, print_notes, print_rows, showing_progress
from beamroom.cli.studies import Preset, show_scores
from beamroom.common.errors import InputError
from beamroom.papers.studies.catalogue import NAMES, Name
from beamroom.solvers import settings


def _train_study(name: str, out: Path, changes: dict[str, Any], as_json: bool, **given: Any) -> None:
    from beamroom.papers.studies.training import train_study
    from beamroom.training.policies import card_path

    try:
        with showing_progress():
            scores = train_study(name, out, changes, **given)
    except KeyboardInterrupt:
        print_notes(["Interrupted. The finished learners are kept; run the same command again to resume."])
        raise Exit(130) from None
    show_scores(scores, as_json, model=str(out), card=str(card_path(out)))
    print_notes([f"The card is {card_path(out)}. Use the model with beamroom study {name} --model {out}"])


def train(
    method: Annotated[
        Literal["grail", "supervised", Name], Argument(case_sensitive=False, help="A policy, or a study's learners.")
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
        Path | None, Option(help="Real head traces: for a policy's card, or to train edge-caching on.")
    ] = None,
    video: options.VideoName = None,
    preset: Preset = "default",
    workers: Annotated[int | None, Option(min=1, max=1024, help="For a study. One for each core by default.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Train a policy on random rooms, or a study's learners, and write the weights with their card."""
    out = out or Path(f"my-{method}.safetensors")
    changes = options.changes_from(overrides)
    if method in NAMES:
        if episodes is not None or device == "cuda":
            raise InputError("a study trains on the CPU, and its length is changed with --set, not --episodes")
        _train_study(
            method,
            out,
            changes,
            as_json,
            preset=preset,
            seed=seed,
            traces=traces,
            video=video,
            workers=workers,
            force=force,
        )
        return
    if preset != "default" or video or workers:
        raise InputError(f"--preset, --video and --workers are for the studies: {', '.join(NAMES)}")
    from beamroom.solvers.policies.recipe import recipe_from
    from beamroom.training.policies import Training, run_training

    recipe = recipe_from(
        **{"method": method, "seed": seed} | ({} if episodes is None else {"episodes": episodes}) | changes
    )

    def tell(curve: list) -> None:
        check = curve[-1]
        print_notes(
            [f"After {check.episode:,} episodes: held-out reward {check.reward:.4f}, utility {check.utility:.4f}"]
        )

    try:
        with showing_progress(tell):
            report = run_training(Training(recipe, out, device, traces, force=force))
    except KeyboardInterrupt:
        print_notes([f"Interrupted. The best so far is in {out}; run the same command again to resume."] * out.exists())
        raise Exit(130) from None
    if as_json:
        print_json(report)
    else:
        print("Utility as a share of fast's, on slots that were not trained on:")
        print_rows(report["held_out"])
        print(f"\nThe card is {report['card']}. Use the model with --solver {out}")
