"""Reading a picture of a plan as ink alone, so that the room shows through its paper."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage

from beamroom.common.errors import InputError, naming
from beamroom.common.files import reason
from beamroom.common.pictures import read_picture
from beamroom.scenario.backdrop import Backdrop
from beamroom.scenario.parts import across

_LONGEST_PX = 4096
_SMALLEST_COPY_PX = 256
_PDF_MARK, _PDF_MARK_WITHIN = b"%PDF-", 1024
_GRAIN = 12  # grey levels this near the paper's are paper
_THIN_LINE_GAIN = 1.25  # for each halving, which would otherwise fade a hairline away


@dataclass(frozen=True, eq=False)
class PlanPicture:
    copies: tuple[QImage, ...]  # of the ink, each half as wide as the last
    pages: int

    def copy_for(self, width_px: float) -> QImage:
        """The smallest copy that is at least so wide."""
        return next((copy for copy in reversed(self.copies) if copy.width() >= width_px), self.copies[0])

    @property
    def aspect(self) -> float:
        return self.copies[0].width() / self.copies[0].height()

    def corners(self, backdrop: Backdrop) -> np.ndarray:
        """Where its corners (4, 2) lie, clockwise from the top left."""
        angle = np.radians(backdrop.angle_deg)
        along = backdrop.width_m * np.array((np.cos(angle), np.sin(angle)))
        up = across(along) / self.aspect
        return backdrop.corner_m + np.array((up, up + along, along, (0, 0)))


def _pdf_page(path: Path, page: int) -> tuple[Image.Image, int]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as document:
            if page > len(document):
                raise InputError(f"it has no page {page}; the last is {len(document)}")
            sheet = document[page - 1]
            bitmap = sheet.render(scale=_LONGEST_PX / max(sheet.get_size()), grayscale=True)
            return bitmap.to_pil().convert("L"), len(document)
    except pypdfium2.PdfiumError as error:
        is_locked = "password" in str(error).lower()
        raise InputError(
            "it needs a password; save a copy without one" if is_locked else "the PDF is damaged"
        ) from None


def _ink(grey: Image.Image) -> Image.Image:
    """How far each pixel is from the commonest shade, which is the paper's, be that white or dark."""
    counts = np.array(grey.histogram())
    contrast = (np.abs(np.arange(len(counts)) - counts.argmax()) - _GRAIN).clip(0)
    strongest = contrast[counts > 0].max()
    if not strongest:
        raise InputError("the picture is blank")
    return grey.point((255 * contrast / strongest).clip(0, 255).astype(int).tolist())


def read_plan_picture(path: Path, page: int = 1) -> PlanPicture:
    with naming(path.name):
        try:
            with path.open("rb") as file:
                is_pdf = _PDF_MARK in file.read(_PDF_MARK_WITHIN)
        except OSError as error:
            raise InputError(f"cannot read: {reason(error)}") from None
        if is_pdf:
            grey, pages = _pdf_page(path, page)
        else:
            grey, pages = read_picture(path, "L", (_LONGEST_PX, _LONGEST_PX), "PNG, JPEG or PDF"), 1
        grey.thumbnail((_LONGEST_PX, _LONGEST_PX))
        inks = [_ink(grey) if pages == 1 or np.ptp(grey.getextrema()) > 2 * _GRAIN else grey.point(lambda _: 0)]
    while min(inks[-1].size) > _SMALLEST_COPY_PX:
        inks.append(inks[-1].reduce(2).point(lambda level: min(round(level * _THIN_LINE_GAIN), 255)))
    copies = (QImage(ink.tobytes(), *ink.size, ink.width, QImage.Format.Format_Alpha8).copy() for ink in inks)
    return PlanPicture(tuple(copies), pages)
