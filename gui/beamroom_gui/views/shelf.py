"""Snapshots taken while working, as thumbnails. They are files, and stay until they are removed."""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QFile, QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from beamroom.common.errors import InputError
from beamroom.common.files import make_folder
from beamroom.io.replay import open_result
from beamroom.io.snapshot import read_cover, save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom_gui.widgets.controls import CENTRE, label
from beamroom_gui.widgets.theme import Theme

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow

_PATH = Qt.ItemDataRole.UserRole


class Shelf(QWidget):
    def __init__(self, main: "MainWindow", folder: Path) -> None:
        super().__init__()
        self.main = main
        self.folder = folder
        self._listed = False
        self.list = QListWidget()
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setIconSize(QSize(200, 125))
        self.list.setSpacing(4)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setWrapping(False)
        self.list.setAccessibleName("Snapshots")
        self.list.itemActivated.connect(self.go_back)
        self.advice = label(
            "Press S to keep the present scene and its numbers here, to come back to or to compare with.",
            "muted",
            wrap=True,
        )
        self.advice.setAlignment(CENTRE)
        column = QVBoxLayout()
        self.buttons = dict[str, QPushButton]()
        column.setSpacing(4)
        for text, pressed in {
            "Take one": self.take,
            "Go back to it": self.go_back,
            "Compare with it": self.compare,
            "Save as…": self.save_as,
            "Remove": self.remove,
        }.items():
            button = self.buttons[text] = QPushButton(text)
            button.clicked.connect(lambda _=False, pressed=pressed: pressed())
            column.addWidget(button)
        column.addStretch()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 4, 10, 0)
        layout.addLayout(column)
        layout.addWidget(self.list, 1)
        layout.addWidget(self.advice, 1)
        self.list.currentRowChanged.connect(lambda _: self._enable())
        self._enable()

    def _enable(self) -> None:
        for button in list(self.buttons.values())[1:]:
            button.setEnabled(self.list.currentItem() is not None)
        self.list.setVisible(self.list.count() > 0)
        self.advice.setVisible(not self.list.count())

    def restyle(self, theme: Theme) -> None:
        pass

    def redraw(self) -> None:
        if self.isVisible() and not self._listed:
            self.main.files.tasks.start(self._covers, self._fill, self.main.files.complain)
            self._listed = True

    def _covers(self) -> list[tuple[Path, str, bytes]]:
        covers = []
        for path in sorted(self.folder.glob("*/*.h5"), reverse=True):
            with suppress(InputError):  # a damaged one is left where it is
                covers.append((path, *read_cover(path)))
        return covers

    def _fill(self, covers: list[tuple[Path, str, bytes]]) -> None:
        self.list.clear()
        for path, words, picture in covers:
            (pixmap := QPixmap()).loadFromData(picture)
            (icon := QIcon(pixmap)).addPixmap(pixmap, QIcon.Mode.Selected)
            taken = datetime.fromtimestamp(path.stat().st_mtime).strftime("%d %b %H:%M")
            QListWidgetItem(icon, f"{path.stem[:24]}, {taken}\n{words}", self.list).setData(_PATH, str(path))
        self.list.setCurrentRow(0)
        self._enable()

    def take(self) -> None:
        main = self.main
        snapshot = main.exports.snapshot()
        name = Path(main.session.document.name).stem
        path = self.folder / datetime.now().strftime("%Y%m%d-%H%M%S-%f") / f"{name}.h5"

        def work() -> list[tuple[Path, str, bytes]]:
            make_folder(path.parent)
            save_snapshot(snapshot(), path, channels=False)
            return self._covers()

        self._listed = True
        main.files.in_background("Taking a snapshot…", work, self._fill)
        main.tabs.setCurrentWidget(self)

    @property
    def _chosen(self) -> Path:
        return Path(self.list.currentItem().data(_PATH))

    def go_back(self) -> None:
        """It is one step, which Undo takes back."""
        main, path = self.main, self._chosen

        def show(snapshot: Snapshot) -> None:
            main.session.return_to(snapshot)
            if snapshot.camera is not None:
                main.room.camera.restore(snapshot.camera)

        main.files.in_background("Going back…", lambda: open_result(path), show)

    def compare(self) -> None:
        main, path = self.main, self._chosen

        def pin(snapshot: Snapshot) -> None:
            main.overlay.pin(snapshot.scene, snapshot.settings)
            main.tabs.setCurrentWidget(main.comparison)

        main.files.in_background("Opening…", lambda: open_result(path, 1), pin)

    def save_as(self) -> None:
        files = self.main.files
        path = self._chosen
        if target := files.ask_where("Save snapshot", {".h5": "Snapshot"}):
            # Saved anew, since a snapshot names its traces from its own folder.
            files.in_background(
                "Saving…",
                lambda: save_snapshot(open_result(path), target),
                lambda _: files.banner.say(f"Saved {target}.", problem=False),
            )

    def remove(self) -> None:
        """To the system's bin, where there is one."""
        folder = self._chosen.parent
        if not QFile.moveToTrash(str(folder)):
            shutil.rmtree(folder, ignore_errors=True)
        self.list.takeItem(self.list.currentRow())
        self._enable()
