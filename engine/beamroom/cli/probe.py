"""`beamroom probe`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from beamroom.cli import options
from beamroom.cli.output import print_json, print_notes, print_table, showing_progress


def probe(
    scenario: options.ScenarioName,
    points: Annotated[Path, Argument(metavar="POINTS", help="A CSV file with the columns x_m, y_m and z_m.")],
    overrides: options.Overrides = None,
    measured: Annotated[
        str | None, Option(metavar="COLUMN", help="Of measured signal, if it is not named like rssi_dbm.")
    ] = None,
    measured_unit: Annotated[
        Literal["dBm", "dB"] | None,
        Option(case_sensitive=False, help="Received power or path gain, if the column's title does not say."),
    ] = None,
    out: Annotated[Path | None, Option(help="A CSV file for the table, which is otherwise printed.")] = None,
    plot: Annotated[Path | None, Option(help="A PNG, PDF or SVG file for measured against predicted.")] = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Give the path gain at listed points, and check it against a site survey."""
    from beamroom.api import surveys as api

    scene = options.scene_from(scenario, overrides, None)
    with showing_progress():
        survey = api.probe(
            scene, points, measured=measured, measured_unit=measured_unit, out=out, plot=plot, force=force
        )
    print_notes(survey.notes)
    if as_json:
        print_json(survey.report())
        return
    if not out:
        rows = [["none" if cell is None else f"{cell:.2f}" for cell in row.values()] for row in survey.rows(2)]
        print_table([list(survey.columns), *rows])
        print()
    print(survey.method)
    if survey.agreement:
        print(f"{survey.agreement}.")
    for name, path in (("table", out), ("plot", plot)):
        if path:
            print(f"The {name} is {path}.")
