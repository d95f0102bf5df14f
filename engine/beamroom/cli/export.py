"""`beamroom export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from beamroom.api import exporting
from beamroom.cli import options
from beamroom.cli.output import print_json, print_notes, showing_progress


def export(
    result: Annotated[Path, Argument(help="A result or a snapshot.")],
    out: Annotated[list[Path], Option(help=f"Ending in {', '.join(exporting.SUFFIXES)}. It may be repeated.")],
    view: Annotated[
        exporting.View | None, Option(help="The window for PNG and GIF, and the plots for PDF and SVG, by default.")
    ] = None,
    slot: Annotated[int | None, Option(help="The slot to picture, or at which a GIF starts.")] = None,
    frames: Annotated[int, Option(help="The most in a GIF.")] = exporting.USUAL_FRAMES,
    width: Annotated[int | None, Option(help="In pixels: 3000 for PNG and 960 for GIF by default.")] = None,
    shade: Annotated[exporting.TileShade, Option(help="What the tiles' shade shows.")] = "viewers",
    user: Annotated[int | None, Option(min=1, help="Whose headset view is drawn, counted from 1.")] = None,
    beside: Annotated[Path | None, Option(help="A second result, whose headset view goes beside the first's.")] = None,
    picture: Annotated[Path | None, Option(help="An equirectangular picture for the headset view.")] = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Write a result as data, a picture, an animation or a web page."""
    for path in out:  # so that none is written if one is refused
        exporting.claim_export(path, result, force, beside, picture)
    notes = []
    with showing_progress():
        for path in out:
            notes += exporting.export(
                result,
                path,
                view,
                slot=slot,
                frames=frames,
                width=width,
                shade=shade,
                user=None if user is None else user - 1,
                beside=beside,
                picture=picture,
                force=force,
            )
    print_notes(notes)
    if as_json:
        print_json({"written": list(map(str, out)), "notes": notes})
