"""The main window: it lays the views out, and redraws them all from one timer."""

import time
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QEvent, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QFrame, QMainWindow, QSplitter, QTabWidget, QVBoxLayout, QWidget

from beamroom.io.foreign import is_foreign
from beamroom.io.layout import is_hdf5
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting.looks import TILE_MODES
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene
from beamroom.solvers.registry import DEFAULT
from beamroom_gui.app import commands
from beamroom_gui.app.collector import Collector
from beamroom_gui.app.display_check import Graphics
from beamroom_gui.app.menus import Menus
from beamroom_gui.app.tab_order import move_focus
from beamroom_gui.services.background import ProgressBar
from beamroom_gui.services.datasets import Datasets
from beamroom_gui.services.exports import Exports
from beamroom_gui.services.files import Files
from beamroom_gui.services.pictures import Pictures, is_picture
from beamroom_gui.services.recovery import Recovery
from beamroom_gui.services.solver_choice import Solvers
from beamroom_gui.state.document import Document
from beamroom_gui.state.session import Session
from beamroom_gui.tools.windows import Tools
from beamroom_gui.views.audience.panel import AudiencePanel
from beamroom_gui.views.convergence import Convergence
from beamroom_gui.views.inspector.panel import Inspector
from beamroom_gui.views.planning.comparison import Comparison
from beamroom_gui.views.planning.floor_maps import CHOICES, FloorMaps
from beamroom_gui.views.planning.overlay import Overlay
from beamroom_gui.views.planning.placing import Placing
from beamroom_gui.views.planning.teaching import LESSONS, Presentation
from beamroom_gui.views.plots import Plots
from beamroom_gui.views.room.view import RoomView
from beamroom_gui.views.shelf import Shelf
from beamroom_gui.views.status import Status
from beamroom_gui.views.tile_view import TileView
from beamroom_gui.views.transport import Transport
from beamroom_gui.views.user_table import UserTable
from beamroom_gui.widgets import theme
from beamroom_gui.widgets.controls import (
    Banner,
    Choice,
    Line,
    finish_typing,
    label,
    row,
    scrolling,
    smaller,
    tool_button,
)

_LEGEND = "Thick links are strong, dashed are blocked, violet are by the IRS."
_TICK_MS = 16
_SIZE = QSize(1600, 900)


class View(Protocol):
    def redraw(self) -> None: ...
    def restyle(self, theme: theme.Theme) -> None: ...


def _split(orientation: Qt.Orientation, parts: dict[QWidget, int], stretching: int) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for part in parts:
        splitter.addWidget(part)
    splitter.setStretchFactor(stretching, 1)
    splitter.setSizes(list(parts.values()))
    return splitter


def _panel() -> tuple[QFrame, QVBoxLayout]:
    frame = QFrame()
    frame.setObjectName("panel")
    layout = QVBoxLayout(frame)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    return frame, layout


class MainWindow(QMainWindow):
    def __init__(
        self,
        opening: Scene | Snapshot,
        source: str,
        preferences: QSettings,
        data: Path,
        graphics: Graphics = "software",
    ) -> None:
        """`data` is the folder for snapshots taken while working, and for unsaved edits."""
        super().__init__()
        self.preferences, self._collector = preferences, Collector(self)
        self.theme = theme.THEMES.get(str(preferences.value("theme")), theme.DARK)
        theme.apply(self.theme)
        session = self.session = Session(opening, source)
        self.banner = Banner()
        self.room = RoomView(session, graphics)
        self.files = Files(self, session, self.room.camera, self.banner, preferences)
        self.tiles, self.datasets = TileView(session), Datasets(self.files)
        self.pictures = Pictures(self.files, self.tiles)
        self.solvers, self.tools = Solvers(self.files), Tools(self)
        self.solving = ProgressBar(session.cancel_solving)
        self.solving.setObjectName("banner")
        self.solving.hide()
        self.plots, self.placing, self.maps = Plots(session), Placing(session, self.room), FloorMaps(session, self.room)
        self.overlay = Overlay(session, self.plots)
        self.presentation = Presentation(self)
        self.exports, self.shelf = Exports(self), Shelf(self, data / "snapshots")
        self.recovery = Recovery(self.files, data / "unsaved")
        self.menus = Menus(self, session, self.files, commands.menus(self))
        self.transport = Transport(session, self.menus.actions, self.datasets, self.solvers)
        self.inspector = Inspector(session, self.menus.actions)
        self.users, self.status = UserTable(session), Status(session, self.room.camera.flat)
        self.comparison = Comparison(self.overlay, self.menus.actions)
        self.audience = AudiencePanel(self.datasets)
        self.convergence = Convergence(session)
        self._views: list[View] = [
            self.menus,
            self.transport,
            self.inspector,
            self.placing,
            self.maps,
            self.room,
            self.tiles,
            self.users,
            self.plots,
            self.audience,
            self.convergence,
            self.overlay,
            self.comparison,
            self.presentation,
            self.shelf,
            self.recovery,
            self.status,
        ]
        self._lay_out()
        self._restyle()
        if isinstance(opening, Snapshot) and opening.camera is not None:
            self.room.camera.restore(opening.camera)

        self.drawn_frame: Frame | None = None
        self._document: Document | None = None
        self._deadline = 0.0
        self._dirty = True
        self._open = True
        self._shown_scene = session.scene
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        session.changed.connect(self._invalidate)
        session.failed.connect(self._say)
        session.noticed.connect(lambda notice: self._say(notice, problem=False))
        self.room.view_changed.connect(self._invalidate)
        self.setAcceptDrops(True)
        self.room.setFocus()

    def _lay_out(self) -> None:
        actions = self.menus.actions
        centre, column = _panel()
        self._legend = Line()
        self._legend.setFont(smaller(self.font()))
        self._legend.setToolTip(_LEGEND)
        self.map_choice = Choice(
            CHOICES, self.maps.choose, "What the selected user would get at each spot, facing as they do now"
        )
        buttons = self.map_choice, tool_button(actions["top_view"]), tool_button(actions["reset_view"])
        column.addLayout(row(label("Room", "heading"), self._legend, *buttons, margins=(10, 3, 6, 3), spacing=8))
        column.addWidget(self.room, 1)
        column.addWidget(self.placing)  # under the room, so that it hides none of its map
        # Over the room, so that a message moves nothing that is being dragged.
        over = QVBoxLayout(self.room.canvas)
        over.setContentsMargins(8, 8, 8, 8)
        over.addStretch()
        over.addWidget(self.banner)
        over.addWidget(self.solving)
        over.addWidget(self.exports)

        right, column = _panel()
        self.tile_mode = Choice(TILE_MODES, self.tiles.set_mode, "What the tiles' shade shows")
        column.addLayout(row(label("360° tiles", "heading"), None, self.tile_mode, margins=(10, 5, 8, 3)))
        column.addWidget(self.tiles)
        self.user_list = scrolling(self.users)
        self.user_list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.user_list.setAccessibleName("Users")
        self.user_list.setMinimumHeight(50)
        self.user_list.setViewportMargins(6, 2, 4, 0)
        column.addWidget(self.user_list, 1)
        column.addWidget(self.presentation, 1)

        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.setAutoFillBackground(True)
        self.tabs.addTab(self.plots, "Plots")
        self.tabs.addTab(self.comparison, "Compare")
        self.tabs.addTab(self.shelf, "Snapshots")
        self.tabs.addTab(self.audience, "Dataset")
        self.tabs.addTab(self.convergence, "Convergence")
        self.tabs.currentChanged.connect(lambda _: self._invalidate())
        self.top = _split(Qt.Orientation.Horizontal, {centre: 740, right: 350}, 0)
        work = _split(Qt.Orientation.Vertical, {self.top: 430, self.tabs: 245}, 0)
        self.setCentralWidget(_split(Qt.Orientation.Horizontal, {self.inspector: 270, work: 1090}, 1))
        self._panels = self.transport, self.inspector, centre, right, self.tabs
        self.addToolBar(self.transport)
        self.setStatusBar(self.status)
        screen = QGuiApplication.primaryScreen().availableSize()
        self.resize(screen.boundedTo(_SIZE))
        if screen.height() < _SIZE.height() + 50:  # the title bar would push the status bar off the screen
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def set_theme(self, name: str) -> None:
        self.theme = theme.THEMES[name]
        self.preferences.setValue("theme", name)
        self.setUpdatesEnabled(False)  # restyling and repainting in one go would hold the window for too long
        QTimer.singleShot(10, self, lambda: self.setUpdatesEnabled(True))
        theme.apply(self.theme)
        self._restyle()
        self._invalidate()

    def _restyle(self) -> None:
        self.banner.restyle(self.theme)
        self._legend.show_text(_LEGEND, self.theme.muted)
        self.tools.restyle(self.theme)
        for view in self._views:
            view.restyle(self.theme)

    def _say(self, message: str, problem: bool = True) -> None:
        self._shown_scene = self.session.scene
        self.banner.say(message, problem)

    def _invalidate(self, at_once: bool = True) -> None:
        """One redraw serves many changes. If an answer is on its way, the redraw gives it a moment to arrive."""
        if not self._dirty:
            self._dirty, self._deadline = True, time.perf_counter() + _TICK_MS / 1e3
        if self._open:
            self._timer.start(0 if at_once else max(round(1e3 * (self._deadline - time.perf_counter())), 0))

    def _tick(self) -> None:
        self.session.tick()
        if self._timer.interval() != _TICK_MS:
            self._timer.start(_TICK_MS)
        if self._dirty:
            self.redraw()

    def redraw(self) -> None:
        self._dirty, session, self.drawn_frame = False, self.session, self.session.frame
        self.solving.setVisible(session.progress is not None)
        if session.progress:
            self.solving.show_progress(session.progress)
            self.solving.button.setVisible(session.settings.solver != DEFAULT.name)
        if session.scene is not self._shown_scene:
            self._shown_scene = session.scene
            self.banner.withdraw()
        if session.document is not self._document:
            self._greet()
        self.datasets.follow_scene()
        for view in self._views:
            view.redraw()
        self.setWindowTitle(f"{session.document.name}{'*' * session.document.modified} – Beamroom")

    def _greet(self) -> None:
        """A lesson opens with its overlay on, and a scenario with its notes, except for the usual start."""
        first = self._document is None
        self._document = self.session.document
        name = self._document.name
        notes = self.session.scenario.notes
        if self.session.backdrop:
            self.pictures.show_stored(self.session.backdrop)
        if name in LESSONS:
            self.session.set_playing(False)  # heads can be turned only while paused
            self.overlay.set_mode(LESSONS[name])
            self.tabs.setCurrentWidget(self.comparison)
        if notes and not (first and name == "arena") and not self.presentation.isVisible():
            self.banner.say(notes, problem=False)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowBlocked and self._open:  # by a dialog, in the middle of a drag
            self.session.end_gesture()
        if event.type() == QEvent.Type.WindowActivate and self._open:
            self.files.notice_outside_change()
        return super().event(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self._panels, forwards)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) != 1:
            self.banner.say("Drop one file at a time, or the folder that holds them.")
        elif paths[0].suffix.lower() == ".toml" or is_hdf5(paths[0]) or is_foreign(paths[0]):
            self.files.open(str(paths[0]))
        elif is_picture(paths[0]):
            self.pictures.open(paths[0])
        else:
            self.datasets.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if self._open and not self.files.may_discard():
            event.ignore()
        else:
            self.shut_down(keep_edits=False)

    def shut_down(self, keep_edits: bool = True) -> None:
        """The order matters: nothing may draw, or deliver a frame, once the 3D view is gone."""
        if self._open:
            self._open = False
            self._timer.stop()
            self.tools.shut_down()
            self.placing.shut_down()
            self.maps.refiner.close()
            self.overlay.refiner.close()
            self.session.close()
            self.exports.shut_down()
            self.files.tasks.close()
            self.recovery.close(keep_edits)
            self.room.shut_down()
            self._collector.close()
