"""An equirectangular picture, and its colour in any direction at any blur."""

import io
import math
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from beamroom.common.errors import naming
from beamroom.common.pictures import read_picture

WIDEST_PX = 4096
_NARROWEST_PX = 64
_ASPECT_SLACK = 0.02
_BLUR_PX = 1.0  # a copy is only so large that its blur spans at least this
_BLUR_REACH = 4  # standard deviations
_KEPT_COPIES = 32
_STEPS = 16  # between two pixels, so that four weights add up to 256
_JPEG_QUALITY = 92
_BAND_COLOUR = (96, 96, 96)  # over and under a picture that stops short of the poles


class Panorama:
    """It is safe to share between threads. Its blurred copies are made as they are first needed."""

    def __init__(self, image: Image.Image) -> None:
        """`image` is RGB, and twice as wide as it is high."""
        self.image = image
        self._copy = lru_cache(_KEPT_COPIES)(self._make_copy)
        self._reduced = cache(self._reduce)

    def as_jpeg(self) -> bytes:
        file = io.BytesIO()
        self.image.save(file, "JPEG", quality=_JPEG_QUALITY)
        return file.getvalue()

    def colours(self, across: np.ndarray, down: np.ndarray, blur_deg: float, around_px: float) -> np.ndarray:
        """(P, 4) RGBX at places (P,) that go from 0 to 1 across and down the picture, by bilinear interpolation.

        around_px: how many pixels the viewer could tell apart round the horizon. Finer detail would only shimmer.
        """
        wanted_px = min(around_px, 360 * _BLUR_PX / blur_deg) if blur_deg else around_px
        width = min(max(2 ** math.ceil(math.log2(wanted_px)), _NARROWEST_PX), WIDEST_PX)
        pixels = self._copy(width, blur_deg).ravel()
        column, right = _split(across, width)
        row, below = _split(down, width // 2)
        stride = width + 2
        first = row * stride + column
        left, above = _STEPS - right, _STEPS - below
        upper = _widened(pixels.take(first)) * left + _widened(pixels.take(first + 1)) * right
        lower = _widened(pixels.take(first + stride)) * left + _widened(pixels.take(first + (stride + 1))) * right
        blended = (upper * above + lower * below).view(np.uint16) >> 8
        return blended.astype(np.uint8).reshape(-1, 4)

    def _reduce(self, width: int) -> Image.Image:
        return self.image.resize((width, width // 2), Image.Resampling.BICUBIC, reducing_gap=1)

    def _make_copy(self, width: int, blur_deg: float) -> np.ndarray:
        """(width / 2 + 2, width + 2) packed pixels. The border of one carries the picture round the seam."""
        blur_px = blur_deg * width / 360
        margin = 1 + math.ceil(_BLUR_REACH * blur_px)
        wrapped = Image.fromarray(np.pad(np.asarray(self._reduced(width)), ((0, 0), (margin, margin), (0, 0)), "wrap"))
        if blur_px:
            wrapped = wrapped.filter(ImageFilter.GaussianBlur(blur_px))
        packed = np.asarray(wrapped.convert("RGBX")).view(np.uint32)[:, margin - 1 : margin + width + 1, 0]
        return np.pad(packed, ((1, 1), (0, 0)), "edge")


def _split(place: np.ndarray, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """The pixel of a bordered copy whose centre comes before each place, and the steps on from there."""
    steps = (place * (pixels * _STEPS) + (_STEPS + 1) / 2).astype(np.intp)
    pixel = steps // _STEPS
    return pixel, (steps - pixel * _STEPS).view(np.uint64)


def _widened(packed: np.ndarray) -> np.ndarray:
    """Pixels with 16 bits for each channel, so that one product weighs all four."""
    return packed.view(np.uint8).astype(np.uint16).view(np.uint64)


class Opened(NamedTuple):
    panorama: Panorama
    notes: list[str]


def _read(source: Path | BinaryIO) -> Image.Image:
    return read_picture(source, "RGB", (WIDEST_PX, WIDEST_PX // 2), "JPEG, PNG, WebP, TIFF or BMP")


def _fitted(image: Image.Image) -> Opened:
    """Video is often stored squeezed, so a narrow picture is stretched. A wide one is a sweep round the horizon."""
    aspect = image.width / image.height
    width = min(max(image.width, _NARROWEST_PX), WIDEST_PX) // 2 * 2
    size = width, width // 2
    if aspect <= 2 * (1 + _ASPECT_SLACK):
        is_narrow = aspect < 2 * (1 - _ASPECT_SLACK)
        notes = [f"The picture is {aspect:.3g}:1, so it is stretched to the 2:1 of a whole sphere."] * is_narrow
        return Opened(Panorama(image.resize(size, reducing_gap=2)), notes)
    band = image.resize((width, max(round(width / aspect), 1)), reducing_gap=2)
    whole = Image.new("RGB", size, _BAND_COLOUR)
    whole.paste(band, (0, (whole.height - band.height) // 2))
    note = (
        f"The picture is {round(aspect, 2):g}:1, so it goes round the horizon, and is grey beyond ±{180 / aspect:.0f}°."
    )
    return Opened(Panorama(whole), [note])


def open_panorama(path: Path) -> Opened:
    """The user's own picture, with notes on how it was made to fit."""
    with naming(path):
        return _fitted(_read(path))


@lru_cache(2)
def stored_panorama(jpeg: bytes | None) -> Panorama:
    """The picture that a snapshot holds, or without one the built-in one, which packaging/panorama.py draws."""
    jpeg = jpeg or (resources.files("beamroom_assets") / "panorama.jpg").read_bytes()
    with naming("the stored 360° picture"):
        return _fitted(_read(io.BytesIO(jpeg))).panorama


def chosen_panorama(picture: str | Path | None, stored: bytes | None = None) -> Opened:
    """The picture that is named, or else the stored one, or else the built-in one."""
    return open_panorama(Path(picture)) if picture else Opened(stored_panorama(stored), [])
