"""`beamroom place` and `beamroom decide`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from beamroom.cli import options
from beamroom.cli.options import Force
from beamroom.cli.output import print_json, print_notes, print_table, showing_progress
from beamroom.cli.solving import Scheme, Workers
from beamroom.common.errors import naming


def place(
    scenario: options.ScenarioName = "arena",
    what: Annotated[
        Literal["irs", "base-station"], Option(help="A panel on the walls, or the base station on the ceiling.")
    ] = "irs",
    panel: Annotated[int, Option(help="Which one, from 0. A scenario with none is given one.")] = 0,
    station: Annotated[int, Option(help="Which base station, from 0.")] = 0,
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    scheme: Scheme = None,
    out: Annotated[Path | None, Option(help="A TOML file for the scenario with it moved.")] = None,
    force: Force = False,
    workers: Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the best spot for a panel or a base station."""
    from beamroom.api import planning as api

    scene = options.scene_from(scenario, overrides, traces, video=video)
    print_notes(scene.notes(0))
    with showing_progress():
        found = api.place(
            scene, what, panel=panel, station=station, out=out, force=force, scheme=scheme, workers=workers
        )
    if as_json:
        print_json(found.report() | {"audience": scene.audience_label, "channel_model": scene.scenario.radio.model})
    else:
        print(f"{found.verdict}\n{scene.scenario.radio.model} model, {scene.audience_label}.")


def decide(
    scenario: options.ScenarioName = "arena",
    out: Annotated[Path | None, Option(help="The report, as F.html or F.pdf. The other kind goes beside it.")] = None,
    force: Force = False,
    panels: Annotated[
        str | None, Option(help="The sides of the square panels to try: 32,64,128, or half that for Wi-Fi.")
    ] = None,
    antennas: Annotated[str | None, Option(help="The numbers of antennas to try. Twice as many by default.")] = None,
    prices: Annotated[list[str] | None, Option("--price", metavar="OPTION=PRICE", help="Such as 64x64=900.")] = None,
    target_mbps: Annotated[float | None, Option(help="For one tile. The middle of the ladder by default.")] = None,
    goal: Annotated[float, Option(help="The percentage of the time for which users should have that.")] = 90,
    draws: Annotated[int, Option(help="Of the audience, for scoring.")] = 60,
    phase_bits: Annotated[int, Option(help="Of realistic hardware, as are the next three.")] = 2,
    loss_db: float = 2,
    pilot_us: float = 0.5,
    rate_cap: float = 8,
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    scheme: Scheme = None,
    workers: Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Say what to buy, if anything, and write a one-page report."""
    from beamroom.api import planning as api
    from beamroom.planning.parsing import parse_counts, parse_price
    from beamroom.planning.report import is_free_for_report, twin_of, words_of

    scene = options.scene_from(scenario, overrides, traces, video=video)
    name = Path(scenario).stem
    price_of = {}
    for text in prices or ():
        option, _, price = text.rpartition("=")
        with naming("--price"):
            price_of[option] = parse_price(price)
    question = api.QuestionOptions(
        panels=None if panels is None else parse_counts(panels),
        antennas=None if antennas is None else parse_counts(antennas),
        prices=price_of,
        target_mbps=target_mbps,
        goal=goal / 100,
        draws=draws,
        phase_bits=phase_bits,
        loss_db=loss_db,
        pilot_us=pilot_us,
        rate_cap=rate_cap,
    )
    with showing_progress():
        found = api.decide(scene, out=out, force=force, name=name, scheme=scheme, workers=workers, **question)
    if out and not is_free_for_report(twin_of(out)):
        print_notes([f"{twin_of(out)} is left alone, since it is not a report as Beamroom wrote it."])
    if as_json:
        print_json(found.report())
        return
    words = words_of(found, name)
    print(f"{words.headline} {words.reason}\n")
    header, *rows = words.table
    folded = [title.partition(", ") for title in header]  # onto two lines, so that the table fits a terminal
    print_table([[upper for upper, _, _ in folded], [lower for _, _, lower in folded], *rows])
    closing = "* meets the goal."
    if out:
        closing += f" The report is {out}."
    print(f"\n{closing}")
