"""Writing a GIF file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image

from beamroom.common import progress
from beamroom.common.files import replacing
from beamroom.common.outputs import PICTURE, mark

_SHORTEST_FRAME_MS = 20
_LONGEST_FRAME_MS = 1000
_COLOURS = 255


def _with_palettes(images: Iterable[Image.Image], count: int) -> Iterator[Image.Image]:
    for number, image in enumerate(images):
        progress.report(progress.Progress(number / count, f"Drawing frame {number + 1} of {count}"))
        yield image.quantize(_COLOURS, Image.Quantize.FASTOCTREE)


def save_gif(images: Iterable[Image.Image], count: int, lasting_s: float, out: Path) -> None:
    """Write `count` RGB images, each of which is on show for `lasting_s`, as far as players of GIFs allow."""
    frames = _with_palettes(images, count)
    with replacing(out) as scratch:
        next(frames).save(
            scratch,
            "GIF",
            save_all=True,
            append_images=frames,
            duration=min(max(1e3 * lasting_s, _SHORTEST_FRAME_MS), _LONGEST_FRAME_MS),
            loop=0,
            optimize=False,
            comment=mark(PICTURE),
        )
