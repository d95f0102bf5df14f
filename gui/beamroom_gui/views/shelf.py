"""Snapshots taken while working, as thumbnails. They are files, and stay until they are removed."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QFile, QSize, Qt
from PySide6.QtGui import QIcon, QPixmap, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from beamroom.common.errors import InputError
from beamroom.common.files import make_folder
from beamroom.io.replay import open_result
from beamroom.io.snapshot import read_cover, save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.services.snapshots import Snapshots
from beamroom_gui.state.document import Document
from beamroom_gui.state.overlay import Overlay
from beamroom_gui.widgets.controls import CENTRE, button, label

_PATH = Qt.ItemDataRole.UserRole
_THUMBNAIL = QSize(200, 125)
_LONGEST_NAME = 24
_ADVICE = "Press S to keep the present scene and its numbers here, to come back to or to compare with."


class Cover(NamedTuple):
    path: Path
    words: str
    png: bytes


def covers_in(folder: Path) -> list[Cover]:
    """The covers of the shelved snapshots, newest first. A damaged one is left where it is."""
    covers = []
    for path in sorted(folder.glob("*/*.h5"), reverse=True):
        with suppress(InputError):
            covers.append(Cover(path, *read_cover(path)))
    return covers


def _shelve(snapshot: Callable[[], Snapshot], folder: Path, stem: str) -> list[Cover]:
    own_folder = folder / datetime.now().strftime("%Y%m%d-%H%M%S-%f")
    make_folder(own_folder)
    save_snapshot(snapshot(), own_folder / f"{stem}.h5", channels=False)
    return covers_in(folder)


def _item_for(cover: Cover) -> QListWidgetItem:
    pixmap = QPixmap()
    pixmap.loadFromData(cover.png)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    taken = datetime.fromtimestamp(cover.path.stat().st_mtime).strftime("%d %b %H:%M")
    item = QListWidgetItem(icon, f"{cover.path.stem[:_LONGEST_NAME]}, {taken}\n{cover.words}")
    item.setData(_PATH, str(cover.path))
    return item


class Shelf(QWidget):
    def __init__(
        self, folder: Path, document: Document, snapshots: Snapshots, overlay: Overlay, file_work: FileWork
    ) -> None:
        super().__init__()
        self.folder = folder
        self._document = document
        self._snapshots = snapshots
        self._overlay = overlay
        self._file_work = file_work
        self._is_listed = False
        self.list = QListWidget()
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setIconSize(_THUMBNAIL)
        self.list.setSpacing(4)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setWrapping(False)
        self.list.setAccessibleName("Snapshots")
        self.list.itemActivated.connect(self.go_back)
        self.list.currentRowChanged.connect(self._enable)
        self.advice = label(_ADVICE, "muted", wrap=True)
        self.advice.setAlignment(CENTRE)
        self.compare_button = button("Compare with it", self.compare)
        self._needing_a_choice = [
            button("Go back to it", self.go_back),
            self.compare_button,
            button("Save as…", self.save_as),
            button("Remove", self.remove),
        ]
        column = QVBoxLayout()
        column.setSpacing(4)
        for each in (button("Take one", self.take), *self._needing_a_choice):
            column.addWidget(each)
        column.addStretch()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 4, 10, 0)
        layout.addLayout(column)
        layout.addWidget(self.list, 1)
        layout.addWidget(self.advice, 1)
        self._enable()

    @property
    def _chosen(self) -> Path:
        return Path(self.list.currentItem().data(_PATH))

    def showEvent(self, event: QShowEvent) -> None:
        if not self._is_listed:
            self._is_listed = True
            self._file_work.submit(partial(covers_in, self.folder), self._fill, self._file_work.complain)

    def take(self) -> None:
        self._is_listed = True
        work = partial(_shelve, self._snapshots.capture(), self.folder, self._document.stem)
        self._file_work.submit_aloud("Taking a snapshot…", work, self._fill)

    def go_back(self) -> None:
        self._snapshots.go_back(self._chosen)

    def compare(self) -> None:
        def pin(snapshot: Snapshot) -> None:
            self._overlay.pin(snapshot.scene, snapshot.settings)

        self._file_work.submit_aloud("Opening…", partial(open_result, self._chosen, 1), pin)

    def save_as(self) -> None:
        self._snapshots.save_copy(self._chosen)

    def remove(self) -> None:
        """Remove the chosen snapshot, to the system's bin where there is one."""
        folder = self._chosen.parent
        if not QFile.moveToTrash(str(folder)):
            shutil.rmtree(folder, ignore_errors=True)
        self.list.takeItem(self.list.currentRow())
        self._enable()

    def _fill(self, covers: list[Cover]) -> None:
        self.list.clear()
        for cover in covers:
            self.list.addItem(_item_for(cover))
        self.list.setCurrentRow(0)
        self._enable()

    def _enable(self) -> None:
        for each in self._needing_a_choice:
            each.setEnabled(self.list.currentItem() is not None)
        self.list.setVisible(self.list.count() > 0)
        self.advice.setVisible(self.list.count() == 0)
