"""Headset views side by side with their captions, as a picture or an animation to keep."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from beamroom.common.outputs import PICTURE, save_figure
from beamroom.plotting.animation import save_gif
from beamroom.plotting.headset.panorama import Panorama
from beamroom.plotting.headset.reception import Side
from beamroom.plotting.headset.rendering import ILLUSTRATION, render, sharp_mbps, size_within
from beamroom.plotting.looks import INK, MUTED

_TROUBLE = "#c62f3e"
_TYPE_SHARE = 1 / 56  # of the sheet's width
_SMALLEST_TYPE_PX = 11
_LINE = 1.5  # this and the next are in sizes of type
_MARGIN = 0.6
_PAGE_WIDTH_IN = 7.16


@cache
def _font(size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(findfont("DejaVu Sans"), size_px)


def _write(sheet: Image.Image, corner: tuple[int, int], words: str, type_px: int, room_px: int, colour: str) -> None:
    """Write one line, in smaller type if it would not fit."""
    while type_px > 1 and _font(type_px).getlength(words) > room_px:
        type_px -= 1
    ImageDraw.Draw(sheet).text(corner, words, colour, _font(type_px))


class Sheet(NamedTuple):
    """How one user's views are laid out."""

    user: int
    panorama: Panorama
    width_px: int

    def draw(self, sides: Sequence[Side]) -> Image.Image:
        type_px = max(round(_TYPE_SHARE * self.width_px), _SMALLEST_TYPE_PX)
        line, margin = round(_LINE * type_px), round(_MARGIN * type_px)
        room = (self.width_px - margin) // len(sides) - margin
        sizes = [size_within(side.reception.video, room, room) for side in sides]
        top = margin + line
        bottom = top + max(height for _, height in sizes) + margin
        sheet = Image.new("RGB", (self.width_px, bottom + 2 * line), "white")
        sharp = sharp_mbps([side.reception for side in sides])
        for number, (side, size) in enumerate(zip(sides, sizes, strict=True)):
            left = margin + number * (room + margin)
            pixels, caption = render(side.reception, self.user, self.panorama, size, sharp)
            sheet.paste(Image.frombytes("RGB", size, pixels.data, "raw", "RGBX"), (left + (room - size[0]) // 2, top))
            _write(sheet, (left, margin), side.title(self.user), type_px, room, INK)
            _write(sheet, (left, bottom), caption.words, type_px, room, _TROUBLE if caption.is_trouble else INK)
        _write(sheet, (margin, bottom + line), ILLUSTRATION, type_px, self.width_px - 2 * margin, MUTED)
        return sheet

    def save_picture(self, sides: Sequence[Side], out: Path) -> None:
        """Write a PNG, PDF or SVG file."""
        image = self.draw(sides)
        dpi = image.width / _PAGE_WIDTH_IN
        figure = Figure(dpi=dpi)
        figure.figimage(np.asarray(image), resize=True)
        save_figure(figure, out, PICTURE, dpi=dpi)

    def save_animation(self, moments: Iterable[Sequence[Side]], count: int, lasting_s: float, out: Path) -> None:
        save_gif(map(self.draw, moments), count, lasting_s, out)
