"""Choosing the backdrop, and keeping its picture loaded."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from beamroom.common.errors import InputError
from beamroom.scenario import edited
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.plan_picture import PlanPicture, read_plan_picture

_FILTER = "Plans (*.png *.jpg *.jpeg *.pdf *.bmp *.webp *.tif *.tiff);;All files (*)"


class _Source(NamedTuple):
    file: str
    page: int
    opening: int  # of the document, so that opening it again looks for a missing file again


class Backdrops(QObject):
    loaded = Signal(object)  # a PlanPicture, or None
    added = Signal()

    def __init__(self, session: Session, dialogs: Dialogs, file_work: FileWork) -> None:
        super().__init__()
        self._session = session
        self._document = session.document
        self._dialogs = dialogs
        self._file_work = file_work
        self._source: _Source | None = None

    def choose(self) -> None:
        if path := self._dialogs.choose_file("Trace a picture of a plan", _FILTER):
            self.open(path)

    def open(self, path: Path) -> None:
        source = _Source(str(path.resolve()), 1, self._document.openings)
        self._file_work.submit_aloud(
            f"Opening {path.name}…", partial(read_plan_picture, path), partial(self._add, source)
        )

    def _add(self, source: _Source, picture: PlanPicture) -> None:
        """Lay it over the whole room, until it is scaled."""
        geometry = self._document.scenario.geometry
        width_m, depth_m, _ = geometry.size_m
        covering_m = round(min(max(width_m, depth_m * picture.aspect), 10 * width_m), 3)
        table = {"picture": source.file, "corner_m": geometry.bounds.low_m[:2], "width_m": covering_m}
        is_same_document = source.opening == self._document.openings
        if is_same_document and self._document.edit("Add a picture", partial(edited, changes={"backdrop": table})):
            self._source = source
            self.loaded.emit(picture)
            self._session.selection.select("backdrop")
            if picture.pages > 1:
                self._session.notices.inform(
                    f"This is page 1 of {picture.pages}. For another, change Page on the left."
                )
            self.added.emit()

    def keep_up(self) -> None:
        backdrop = self._document.scenario.backdrop
        source = _Source(backdrop.picture, backdrop.page, self._document.openings) if backdrop else None
        if source == self._source:
            return
        self._source = source
        self.loaded.emit(None)
        if source:
            read = partial(read_plan_picture, Path(source.file), source.page)
            self._file_work.submit(read, partial(self._show, source), partial(self._miss, source))

    def _show(self, source: _Source, picture: PlanPicture) -> None:
        if source == self._source:
            self.loaded.emit(picture)

    def _miss(self, source: _Source, error: InputError) -> None:
        if source == self._source:
            self._session.notices.inform(f"The room is shown without its picture. {error}")
