"""Opening a picture as people really save it."""

import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from beamroom.common.errors import InputError
from beamroom.common.files import reason

FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "TIFF")


def _plain(image: Image.Image, mode: str) -> Image.Image:
    """The picture in this mode of 8 bits, and on white where it is transparent."""
    if image.mode.startswith(("I", "F")):  # with more than 8 bits, which Pillow would clip
        levels = np.nan_to_num(np.asarray(image))
        return Image.fromarray((levels / (max(levels.max(), 1) / 255)).clip(0, 255).astype(np.uint8)).convert(mode)
    if not image.has_transparency_data:
        return image.convert(mode)
    see_through = image.convert("RGBA")
    return Image.composite(see_through.convert(mode), Image.new(mode, image.size, "white"), see_through)


def read_picture(source: Path | BinaryIO, mode: str, needed_px: tuple[int, int], kinds: str) -> Image.Image:
    """The picture, upright as its camera recorded. A large JPEG is decoded at little more than `needed_px`.

    kinds: those that the caller takes, in words.
    """
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=FORMATS) as image:
            image.draft(mode, needed_px)
            ImageOps.exif_transpose(image, in_place=True)
            return _plain(image, mode)
    except UnidentifiedImageError:
        raise InputError(f"this is not a {kinds} file") from None
    except Image.DecompressionBombError:
        raise InputError("the picture is too large; save it at a lower resolution") from None
    except (OSError, SyntaxError, ValueError) as error:
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"cannot read: {reason(error)}") from None
        raise InputError("the picture is damaged or cut short") from None
