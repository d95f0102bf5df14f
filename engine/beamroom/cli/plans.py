"""`beamroom import`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from beamroom.cli import options
from beamroom.cli.output import print_json, print_notes


def import_plan(
    plan: Annotated[Path, Argument(metavar="PLAN", help="A DXF file.")],
    out: Annotated[Path | None, Option(help="A TOML file for the scenario. Without it, nothing is written.")] = None,
    layers: Annotated[
        list[str] | None, Option(metavar="A,B", help="The layers to take. By default, those named like walls.")
    ] = None,
    blocks: Annotated[list[str] | None, Option(metavar="A,B", help="The only blocks to take.")] = None,
    materials: Annotated[
        list[str] | None,
        Option("--material", "--materials", metavar="[NAME=]MATERIAL", help="Of a layer or block, or of all the rest."),
    ] = None,
    unit: Annotated[
        Literal["mm", "cm", "m", "in", "ft"] | None, Option(help="The drawing's, where it states none or a wrong one.")
    ] = None,
    width_m: Annotated[float | None, Option(help="Of what is taken, from left to right, in place of a unit.")] = None,
    height_m: Annotated[float, Option(help="Of the ceiling.")] = 3.0,
    floor: Annotated[int | None, Option(help="Which of several plans side by side, from 1 at the top left.")] = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Make a scenario of a DXF floor plan."""
    from beamroom.api import plans as api

    pairs = (text.rpartition("=") for text in options.listed(materials))
    imported = api.import_plan(
        plan,
        out=out,
        force=force,
        layers=options.listed(layers),
        blocks=options.listed(blocks),
        materials={name.strip(): material for name, _, material in pairs},
        unit=unit,
        width_m=width_m,
        height_m=height_m,
        floor=floor,
    )
    print_notes(imported.notes)
    if imported.floors > 1 and floor is None:
        print_notes(
            [f"{imported.floors} separate plans stand side by side, and all are taken. --floor 1 takes the first."]
        )
    if as_json:
        print_json(imported.report())
        return
    closing = f"The scenario is {out}." if out else "Nothing is written without --out."
    print(imported.summary, *imported.account, closing, sep="\n")
