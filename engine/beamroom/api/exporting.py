"""`beamroom.export`: a result in another form, chosen by the ending of its name."""

from pathlib import Path
from typing import Literal, get_args

from beamroom.common.errors import InputError
from beamroom.common.outputs import ARRAYS, PAGE, PICTURE, claim

View = Literal["window", "room", "plots", "tiles"]
TileShade = Literal["viewers", "bitrate", "common-share"]
SUFFIXES = (".mat", ".npz", ".csv", ".png", ".pdf", ".svg", ".gif", ".html")
MOST_FRAMES = 600


def claim_export(out: Path, source: Path, force: bool) -> None:
    from beamroom.io.exchange import METRICS_TABLE

    kinds = {".mat": ARRAYS, ".npz": ARRAYS, ".csv": METRICS_TABLE, ".html": PAGE}
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"{out}: the name should end in one of {', '.join(SUFFIXES)}")
    claim(out, kinds.get(out.suffix.lower(), PICTURE), [source], force)


def export(
    result: str | Path,
    out: str | Path,
    view: View | None = None,
    *,
    slot: int | None = None,
    frames: int = 100,
    width: int | None = None,
    shade: TileShade = "viewers",
    title: str | None = None,
    force: bool = False,
) -> list[str]:
    """Returns notes on anything that was left out.

    view: by default the whole window for PNG and GIF, and the plots for PDF and SVG.
    slot: the one that is pictured, or at which an animation starts.
    frames: of an animation. Without a `slot`, they are spread over the whole result.
    width: in pixels.
    force: replace `out` even if it is not an earlier export of its kind.
    """
    from beamroom.io import exchange

    source, out, suffix = Path(result), Path(out), Path(out).suffix.lower()
    claim_export(out, source, force)
    if writer := {".mat": exchange.export_mat, ".npz": exchange.export_npz, ".csv": exchange.export_csv}.get(suffix):
        return writer(source, out)

    from beamroom.plotting import pictures

    view = view or ("window" if suffix in (".png", ".gif") else "plots")
    width, widest = (width or 960, 1920) if suffix == ".gif" else (width or 3000, 10_000)
    if view not in get_args(View) or shade not in get_args(TileShade) or (view, suffix) == ("plots", ".gif"):
        raise InputError(
            "the view is window, room, tiles or (unless animated) plots, and the shade viewers, bitrate or common-share"
        )
    if not (200 <= width <= widest and 1 <= frames <= MOST_FRAMES):
        raise InputError(f"the width must be from 200 to {widest:,} pixels, and the frames from 1 to {MOST_FRAMES}")
    shown = pictures.Result(source, slot, shade.replace("-", " ").capitalize())
    if suffix == ".html":
        pictures.save_page(shown, out, title or source.stem)
    elif suffix == ".gif":
        rows = range(len(shown.slots))
        rows = rows[:: -(-len(rows) // frames)] if slot is None else rows[shown.row :][:frames]
        pictures.save_animation(shown, view, out, width, rows)
        return [f"The animation has one slot in {rows.step}, to stay within {frames} frames."] * (rows.step > 1)
    else:
        pictures.save_picture(shown, view, out, width)
    return []
