"""`beamroom.export`: a result in another form, chosen by the ending of its name.

The command reads its choices from here, so h5py and matplotlib are imported only when they are needed.
"""

import math
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from beamroom.common.errors import InputError
from beamroom.common.outputs import ARRAYS, PAGE, PICTURE, claim

View = Literal["window", "room", "plots", "tiles", "headset"]
TileShade = Literal["viewers", "bitrate", "common-share"]
SUFFIXES = (".mat", ".npz", ".csv", ".png", ".pdf", ".svg", ".gif", ".html")
USUAL_FRAMES = 100
MOST_FRAMES = 600


class _Widths(NamedTuple):
    """In pixels."""

    usual: int
    most: int
    least: int = 200

    def checked(self, width: int | None) -> int:
        width = width or self.usual
        if not self.least <= width <= self.most:
            raise InputError(f"the width must be from {self.least} to {self.most:,} pixels")
        return int(width)


STILL = _Widths(usual=3000, most=10_000)
ANIMATED = _Widths(usual=960, most=1920)


def claim_export(out: Path, source: Path, force: bool, *others: str | Path | None) -> None:
    """Raise an InputError unless an export of `source` may be written at `out`. `others` are read too."""
    from beamroom.io.exchange import METRICS_TABLE

    suffix = out.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{out}: the name should end in one of {', '.join(SUFFIXES)}")
    kinds = {".mat": ARRAYS, ".npz": ARRAYS, ".csv": METRICS_TABLE, ".html": PAGE}
    claim(out, kinds.get(suffix, PICTURE), [source, *(Path(other) for other in others if other)], force)


def _check_picture(view: View, shade: TileShade, is_animated: bool) -> None:
    if view not in get_args(View) or shade not in get_args(TileShade) or (is_animated and view == "plots"):
        raise InputError(
            "the view is window, room, tiles, headset or (unless animated) plots, "
            "and the shade viewers, bitrate or common-share"
        )


def _animated_rows(count: int, first: int | None, frames: int) -> range:
    """At most `frames` of a result's rows: from `first` on, or without it spread over them all."""
    if first is None:
        return range(0, count, math.ceil(count / frames))
    return range(first, count)[:frames]


def stride_notes(stride: int, frames: int) -> list[str]:
    return [f"The animation has one slot in {stride}, to stay within {frames} frames."] if stride > 1 else []


def export(
    result: str | Path,
    out: str | Path,
    view: View | None = None,
    *,
    slot: int | None = None,
    frames: int = USUAL_FRAMES,
    width: int | None = None,
    shade: TileShade = "viewers",
    title: str | None = None,
    user: int | None = None,
    beside: str | Path | None = None,
    picture: str | Path | None = None,
    force: bool = False,
) -> list[str]:
    """Write a result as data, a picture, an animation or a web page, and return notes on anything left out.

    view: by default the whole window for PNG and GIF, and the plots for PDF and SVG.
    slot: the one that is pictured, or at which an animation starts.
    frames: of an animation. Without a `slot`, they are spread over the whole result.
    width: in pixels.
    title: of a page, by default the result's name.
    user: whose headset view is drawn, counted from 0. This and the next two each choose that view.
    beside: a second result, which is drawn to the right as B.
    picture: an equirectangular one, in place of a snapshot's own or the built-in one.
    force: replace `out` even if it is not an earlier export of its kind.
    """
    from beamroom.io import exchange

    source = Path(result)
    out = Path(out)
    suffix = out.suffix.lower()
    claim_export(out, source, force, beside, picture)
    data_writers = {".mat": exchange.export_mat, ".npz": exchange.export_npz, ".csv": exchange.export_csv}
    if suffix in data_writers:
        return data_writers[suffix](source, out)

    from beamroom.io.result_file import ResultFile
    from beamroom.plotting import pictures, result_page

    is_animated = suffix == ".gif"
    asks_for_headset = any(given is not None for given in (user, beside, picture))
    view = view or ("headset" if asks_for_headset else "window" if suffix in (".png", ".gif") else "plots")
    _check_picture(view, shade, is_animated)
    if asks_for_headset and view != "headset":
        raise InputError(f"a user, a picture and a result to go beside are for the headset view, and not the {view}")
    if not 1 <= frames <= MOST_FRAMES:
        raise InputError(f"the frames must be from 1 to {MOST_FRAMES}")
    width = (ANIMATED if is_animated else STILL).checked(width)
    tile_mode = shade.replace("-", " ").capitalize()
    stored = ResultFile(source, slot)
    if suffix == ".html":
        result_page.save_page(stored, tile_mode, out, title or source.stem)
        return []
    rows = range(stored.row, stored.row + 1)
    if is_animated:
        rows = _animated_rows(len(stored.slots), None if slot is None else stored.row, frames)
    notes = stride_notes(rows.step, frames)
    if view == "headset":
        from beamroom.plotting.headset.results import save_views

        other = ResultFile(Path(beside)) if beside else None
        notes += save_views(stored, rows, out, user=user or 0, beside=other, picture=picture, width_px=width)
    elif is_animated:
        pictures.save_animation(stored, view, tile_mode, out, width, rows)
    else:
        pictures.save_picture(stored, view, tile_mode, out, width)
    return notes
