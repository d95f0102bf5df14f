"""The main window. It makes the state, the services and the views, and gives each just what it uses."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QFrame, QMainWindow, QSplitter, QTabBar, QTabWidget, QVBoxLayout, QWidget

from beamroom.playback.snapshot import Snapshot
from beamroom.plotting.looks import TILE_MODES
from beamroom.simulation.frames import Frame
from beamroom_gui.app import commands
from beamroom_gui.app.collector import Collector
from beamroom_gui.app.menus import Menus
from beamroom_gui.app.presenting import Presenting
from beamroom_gui.app.redrawing import Redrawing
from beamroom_gui.app.tab_order import move_focus
from beamroom_gui.services.datasets import Datasets
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.display_check import Graphics
from beamroom_gui.services.exports import Exports
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.services.files import Files, is_document
from beamroom_gui.services.pictures import Pictures, is_picture
from beamroom_gui.services.predictor_choice import choose_own_predictor
from beamroom_gui.services.recent import RecentFiles
from beamroom_gui.services.recovery import Recovery
from beamroom_gui.services.snapshots import Snapshots
from beamroom_gui.services.solver_choice import Solvers
from beamroom_gui.state.glitch_scan import GlitchScan
from beamroom_gui.state.glitch_study import GlitchStudy
from beamroom_gui.state.headset import Headset
from beamroom_gui.state.link_study import LinkStudy
from beamroom_gui.state.overlay import Overlay
from beamroom_gui.state.session import Opening, Session
from beamroom_gui.tools.windows import Tools
from beamroom_gui.views.audience.panel import AudiencePanel
from beamroom_gui.views.banner import Banner
from beamroom_gui.views.convergence import Convergence
from beamroom_gui.views.drafting.backdrops import Backdrops
from beamroom_gui.views.drafting.strip import ToolStrip
from beamroom_gui.views.glitches.panel import GlitchPanel
from beamroom_gui.views.headset_panel import HeadsetPanel
from beamroom_gui.views.inspector.panel import Inspector
from beamroom_gui.views.planning.comparison import Comparison
from beamroom_gui.views.planning.floor_maps import FloorMaps, choices_for
from beamroom_gui.views.planning.placing import Placing
from beamroom_gui.views.planning.teaching import LARGE_TYPE, LESSONS, Gallery, Presentation
from beamroom_gui.views.plots import Plots
from beamroom_gui.views.progress_bars import ExportBar, SolvingBar
from beamroom_gui.views.room.picture import LargePicture
from beamroom_gui.views.room.view import RoomView
from beamroom_gui.views.shelf import Shelf
from beamroom_gui.views.status import Status
from beamroom_gui.views.tile_view import TileView
from beamroom_gui.views.transport import Transport
from beamroom_gui.views.turn_strip import TurnStrip
from beamroom_gui.views.user_table import UserTable
from beamroom_gui.widgets import theme
from beamroom_gui.widgets.controls import (
    Choice,
    Line,
    finish_typing,
    label,
    row,
    scrolling,
    shrinkable,
    smaller,
    tool_button,
)

_LEGEND = "Thick links are strong, dashed are blocked, violet are by the IRS."
_STATIONS_LEGEND = "Links have their station's colour. Tags give channel and airtime."
_TURN_LEGEND = "Turn {} only. Grey links carry just the common stream."
_TURNS_NOTE = (
    "With turns, an SINR holds only while that stream serves the user. The common rate is a mean over the whole window."
)
_SIZE = QSize(1600, 900)
_TITLE_BAR_PX = 50
_USUAL_START = "arena"
_USUAL_TYPE = 0.9
_REPAINT_DELAY_MS = 10


class Follower(Protocol):
    def keep_up(self) -> None: ...


class View(Protocol):
    def redraw(self) -> None: ...
    def restyle(self, theme: theme.Theme) -> None: ...


def _split(orientation: Qt.Orientation, sizes: dict[QWidget, int], stretching: int) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for part in sizes:
        splitter.addWidget(part)
    splitter.setStretchFactor(stretching, 1)
    splitter.setSizes(list(sizes.values()))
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
        self, opening: Opening, source: str, preferences: QSettings, data: Path, graphics: Graphics = "software"
    ) -> None:
        """`data` is the folder for snapshots taken while working, and for unsaved edits."""
        super().__init__()
        self._is_open = False
        self.installEventFilter(self)
        self._preferences = preferences
        self._collector = Collector(self)
        self.theme = theme.THEMES.get(str(preferences.value("theme")), theme.DARK)
        theme.apply(self.theme)
        self.drawn_frame: Frame | None = None
        self._greeted_opening = 0

        self.session = Session(opening, source)
        self.overlay = Overlay(self.session)
        self.headset = Headset(self.session, self.overlay)
        self.link_study = LinkStudy(self.session)
        self.glitch_scan = GlitchScan(self.session)
        self.glitch_study = GlitchStudy(self.session)
        self.room = RoomView(self.session, graphics)
        if isinstance(opening, Snapshot) and opening.camera is not None:
            self.room.camera.restore(opening.camera)
        self._make_services(data)
        self._make_views(data)
        self._lay_out()
        self._restyle()
        self._redrawing = Redrawing(self, self.session.tick, self.redraw)
        self._connect()
        self._is_open = True
        self.setAcceptDrops(True)
        self.room.setFocus()

    def _make_services(self, data: Path) -> None:
        session = self.session
        camera = self.room.camera
        self.recent = RecentFiles(self._preferences)
        self.file_work = file_work = FileWork(session.notices)
        self.dialogs = dialogs = Dialogs(self, self.recent)
        self.files = Files(session, camera, dialogs, file_work, self.recent)
        self.datasets = Datasets(session, dialogs, file_work)
        self.pictures = Pictures(session.tile_look, session.notices, dialogs, file_work)
        self.backdrops = Backdrops(session, dialogs, file_work)
        self.solvers = Solvers(session, dialogs)
        self.snapshots = Snapshots(session, camera, self.room.picture, dialogs, file_work, self.recent)
        self.exports = Exports(
            session, self.headset, self.snapshots, dialogs, self._picture, partial(LargePicture, self.room)
        )
        self.recovery = Recovery(
            data / "unsaved", session.document, session.notices, dialogs, file_work, self.files.open_unsaved
        )
        self.tools = Tools(session, dialogs, file_work, self.solvers)
        self.maps = FloorMaps(session)

    def _make_views(self, data: Path) -> None:
        session = self.session
        self.banner = Banner(session.notices)
        self.solving_bar = SolvingBar(session.solving)
        self.export_bar = ExportBar(self.exports)
        self.placing = Placing(session)
        self.turns = TurnStrip(session)
        self.tiles = TileView(session)
        self.headset_panel = HeadsetPanel(session, self.headset)
        self.users = UserTable(session)
        self.plots = Plots(session)
        self.presentation = Presentation(session, self.overlay)
        self.shelf = Shelf(data / "snapshots", session.document, self.snapshots, self.overlay, self.file_work)
        self.audience = AudiencePanel(session, self.datasets, self.file_work)
        self.convergence = Convergence(session.playback, session.solving)
        self.status = Status(session, self.room.camera)
        self.menus = Menus(self.menuBar(), self._commands(), session.document, session.playback)
        self.transport = Transport(session, self.menus.actions, self.datasets, self.solvers)
        self.inspector = Inspector(session, self.link_study, self.menus.actions, Dialogs(self, self.recent))
        self.tool_strip = ToolStrip(self.room.drafting, self.menus.actions)
        self.comparison = Comparison(session, self.overlay, self.menus.actions)
        self.glitches = GlitchPanel(session, self.glitch_scan, self.glitch_study, self.menus.actions)
        self._followers: list[Follower] = [
            self.room.drafting,
            self.backdrops,
            self.datasets,
            self.placing,
            self.maps,
            self.overlay,
            self.link_study,
            self.glitches,
            self.recovery,
            self.solving_bar,
        ]
        self._views: list[View] = [
            self.menus,
            self.transport,
            self.inspector,
            self.tool_strip,
            self.room,
            self.turns,
            self.banner,
            self.tiles,
            self.headset_panel,
            self.users,
            self.plots,
            self.glitches,
            self.audience,
            self.convergence,
            self.comparison,
            self.presentation,
            self.status,
        ]

    def _commands(self) -> Iterable[commands.Menu]:
        session = self.session
        yield commands.file_menu(
            session,
            self.files,
            self.snapshots,
            self.exports,
            self.datasets,
            recent_paths=lambda: self.recent.paths,
            show_gallery=lambda: Gallery(self, self.files.open).show(),
            keep_snapshot=self._keep_snapshot,
            quit_=self.close,
        )
        yield commands.edit_menu(session.document, session.selection, reset=self._reset)
        yield commands.walls_menu(session, self.room.drafting, self.backdrops)
        yield commands.playback_menu(session.playback, session.turn_choice, self.glitch_scan, self.glitch_study)
        yield commands.solver_menu(session.solving, self.solvers)
        yield commands.plan_menu(session, self.overlay, self.tools, place=self.placing.search)
        yield commands.tools_menu(self.tools, partial(choose_own_predictor, session, self.dialogs))
        yield commands.studies_menu(self.tools)
        yield commands.view_menu(
            session.tile_look,
            self.pictures,
            self.headset,
            reset_view=self.room.reset_view,
            is_flat=self.room.camera.flat,
            present=lambda: self._presenting.toggle(),
            is_presenting=self.presentation.isVisible,
            set_theme=self.set_theme,
            theme_name=lambda: self.theme.name,
        )
        yield commands.help_menu(show_shortcuts=lambda: self.menus.show_shortcuts())

    def _connect(self) -> None:
        session = self.session
        for signal in (session.document.edited, session.playback.sought, session.solving.settings_changed):
            signal.connect(self._redraw_with_answer)
        for signal in (
            session.document.saved,
            session.notices.changed,
            session.selection.changed,
            session.playback.frame_changed,
            session.playback.stopped,
            session.solving.progressed,
            session.time_axis.zoomed,
            session.turn_choice.changed,
            session.tile_look.changed,
            self.overlay.mode_changed,
            self.headset.toggled,
            self.maps.chosen,
            self.datasets.listed,
            self.room.view_changed,
            self.transport.solver_picked,
            self.tabs.currentChanged,
        ):
            signal.connect(self._redrawing.at_once)
        for signal in (
            self.overlay.pair_changed,
            self.link_study.changed,
            self.glitch_scan.changed,
            self.glitch_study.changed,
            self.datasets.glanced,
            self.room.drafting.changed,
            self.menus.command_ran,
        ):
            signal.connect(self._redrawing.within_a_tick)
        self.overlay.mode_changed.connect(self._show_comparison)
        for name in ("scan", "next_glitch", "previous_glitch"):
            self.menus.actions[name].triggered.connect(lambda: self.tabs.setCurrentWidget(self.glitches))
        self.backdrops.loaded.connect(self.room.drafting.show_picture)
        self.backdrops.added.connect(self.room.drafting.start_tracing)
        self.maps.heat_changed.connect(self.room.show_floor_heat)
        self.placing.heat_changed.connect(self.room.show_placement_heat)
        session.selection.changed.connect(self._scroll_to_selected_user)
        self.headset.toggled.connect(self._follow_headset)
        self._presenting.toggled.connect(self._follow_presenting)

    def _lay_out(self) -> None:
        centre = self._room_panel()
        right = self._tiles_panel()
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.setAutoFillBackground(True)
        self.tabs.addTab(self.plots, "Plots")
        self.tabs.addTab(self.glitches, "Glitches")
        self.tabs.addTab(self.comparison, "Compare")
        self.tabs.addTab(self.shelf, "Snapshots")
        self.tabs.addTab(self.audience, "Dataset")
        self.tabs.addTab(self.convergence, "Convergence")
        top = _split(Qt.Orientation.Horizontal, {centre: 740, right: 350}, stretching=0)
        work = _split(Qt.Orientation.Vertical, {top: 450, self.tabs: 225}, stretching=0)
        self.setCentralWidget(_split(Qt.Orientation.Horizontal, {self.inspector: 270, work: 1090}, stretching=1))
        self.addToolBar(self.transport)
        self.setStatusBar(self.status)
        self._panels = self.transport, self.inspector, centre, right, self.tabs
        making_way = self.menuBar(), self.transport, self.inspector, self.tabs, self.user_list
        self._presenting = Presenting(top, self.presentation, making_way)
        screen = QGuiApplication.primaryScreen().availableSize()
        self.resize(screen.boundedTo(_SIZE))
        if screen.height() < _SIZE.height() + _TITLE_BAR_PX:  # the status bar would be off the screen
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _room_panel(self) -> QFrame:
        actions = self.menus.actions
        panel, column = _panel()
        self._legend = Line()
        self._legend.setFont(smaller(self.font()))
        self._legend.setToolTip(_LEGEND)
        tip = "What the selected user would get at each spot, facing as they do now"
        self.map_choice = Choice(choices_for(has_several_stations=False), self.maps.choose, tip)
        buttons = self.map_choice, tool_button(actions["top_view"]), tool_button(actions["reset_view"])
        column.addLayout(row(label("Room", "heading"), self._legend, *buttons, margins=(10, 3, 6, 3), spacing=8))
        column.addWidget(self.tool_strip)
        column.addWidget(self.room, 1)
        column.addWidget(self.turns)
        column.addWidget(self.placing)  # under the room, so that it hides none of its map
        # Over the room, so that a message moves nothing that is being dragged.
        over = QVBoxLayout(self.room.canvas)
        over.setContentsMargins(8, 8, 8, 8)
        over.addStretch()
        over.addWidget(self.banner)
        over.addWidget(self.solving_bar)
        over.addWidget(self.export_bar)
        return panel

    def _tiles_panel(self) -> QFrame:
        panel, column = _panel()
        self.tile_mode = Choice(TILE_MODES, self.session.tile_look.set_mode, "What the tiles' shade shows")
        self.sphere_tabs = QTabBar(drawBase=False, usesScrollButtons=False)
        self.sphere_tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sphere_tabs.addTab("360° tiles")
        self.sphere_tabs.addTab("Headset")
        self.sphere_tabs.currentChanged.connect(lambda tab: self.headset.show(bool(tab)))
        self._picture_button = tool_button(self.menus.actions["picture"])
        self._picture_button.hide()
        column.addLayout(row(self.sphere_tabs, None, self.tile_mode, self._picture_button, margins=(0, 5, 8, 3)))
        column.addWidget(self.tiles)
        column.addWidget(self.headset_panel)
        self.user_list = scrolling(self.users)
        self.user_list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.user_list.setAccessibleName("Users")
        self.user_list.setMinimumHeight(50)
        self.user_list.setViewportMargins(6, 2, 4, 0)
        column.addWidget(self.user_list, 1)
        self.turns_note = shrinkable(label(_TURNS_NOTE, "muted", wrap=True))
        self.turns_note.setFont(smaller(self.font(), 0.82))
        self.turns_note.setContentsMargins(10, 2, 8, 4)
        column.addWidget(self.turns_note)
        column.addWidget(self.presentation, 1)
        return panel

    def set_theme(self, name: str) -> None:
        self.theme = theme.THEMES[name]
        self._preferences.setValue("theme", name)
        self.setUpdatesEnabled(False)  # restyling and repainting in one go would hold the window for too long
        QTimer.singleShot(_REPAINT_DELAY_MS, self, lambda: self.setUpdatesEnabled(True))
        theme.apply(self.theme)
        self._restyle()
        self._redrawing.at_once()

    def _restyle(self) -> None:
        self.tools.restyle(self.theme)
        for view in self._views:
            view.restyle(self.theme)

    def _redraw_with_answer(self) -> None:
        if self.session.solving.busy:
            self._redrawing.within_a_tick()
        else:
            self._redrawing.at_once()

    def redraw(self) -> None:
        """Let the work in the background catch up with the state, and then every view."""
        document = self.session.document
        if document.openings != self._greeted_opening:
            self._greet()
        self.drawn_frame = self.session.playback.frame
        self.session.time_axis.follow_playback()
        for follower in self._followers:
            follower.keep_up()
        for view in self._views:
            view.redraw()
        self._redraw_legends()
        unsaved_mark = "*" if document.modified else ""
        self.setWindowTitle(f"{document.name}{unsaved_mark} – Beamroom")

    def _redraw_legends(self) -> None:
        turn = self.session.turn_choice.turn
        has_several = len(self.session.document.scenario.stations) > 1
        self.map_choice.offer(choices_for(has_several), self.maps.choice)
        legend = _STATIONS_LEGEND if has_several else _LEGEND
        self._legend.show_text(legend if turn is None else _TURN_LEGEND.format(turn + 1), self.theme.muted)
        if frame := self.drawn_frame:
            self.turns_note.setVisible(frame.solution.turn_share is not None and not self.user_list.isHidden())

    def _greet(self) -> None:
        """Open a lesson with its overlay on, and a scenario with its notes, except at the usual start."""
        document = self.session.document
        is_usual_start = not self._greeted_opening and document.name == _USUAL_START
        self._greeted_opening = document.openings
        if document.name in LESSONS:
            self.session.playback.set_playing(False)  # heads can be turned only while paused
            self.overlay.set_mode(LESSONS[document.name])
        if document.scenario.notes and not is_usual_start and not self.presentation.isVisible():
            self.session.notices.inform(document.scenario.notes)

    def _picture(self) -> QImage:
        return self.grab().toImage()

    def _reset(self) -> None:
        self.session.reset()
        self.room.reset_view()

    def _keep_snapshot(self) -> None:
        self.shelf.take()
        self.tabs.setCurrentWidget(self.shelf)

    def _scroll_to_selected_user(self) -> None:
        if (user := self.session.selection.user) is not None:
            row_box = self.users.row_of(user)
            self.user_list.ensureVisible(0, round(row_box.center().y()), 0, round(self.users.row_of(0).bottom()))

    def _show_comparison(self) -> None:
        self.tabs.setCurrentWidget(self.comparison)

    def _follow_headset(self, is_shown: bool) -> None:
        self.sphere_tabs.setCurrentIndex(int(is_shown))
        of_tiles, of_headset = (self.tiles, self.tile_mode), (self.headset_panel, self._picture_button)
        for part in of_tiles if is_shown else of_headset:  # first, or the panel would widen to hold both
            part.hide()
        for part in of_headset if is_shown else of_tiles:
            part.show()

    def _follow_presenting(self, is_on: bool) -> None:
        self.session.notices.clear()
        self.room.set_type_size(LARGE_TYPE if is_on else _USUAL_TYPE)
        self.room.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The window's own events. An override of `event` would hold the GIL for all of each repaint."""
        if event.type() == QEvent.Type.WindowBlocked and self._is_open:  # by a dialog, in the middle of a drag
            self.session.document.end_gesture()
        if event.type() == QEvent.Type.WindowActivate and self._is_open:
            self.files.notice_outside_change()
        return False

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self._panels, forwards)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) != 1:
            self.session.notices.complain("Drop one file at a time, or the folder that holds them.")
        elif is_document(paths[0]):
            self.files.open(str(paths[0]))
        elif paths[0].suffix.lower() == ".pdf" or (is_picture(paths[0]) and self._is_on_top_view(event)):
            self.backdrops.open(paths[0])
        elif is_picture(paths[0]):
            self.pictures.open(paths[0])
        else:
            self.datasets.open(paths[0])

    def _is_on_top_view(self, event: QDropEvent) -> bool:
        room = self.room
        return room.drafting.is_on and room.rect().contains(room.mapFrom(self, event.position().toPoint()))

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if self._is_open and not self.files.may_discard():
            event.ignore()
        else:
            self.shut_down(keep_edits=False)

    def shut_down(self, keep_edits: bool = True) -> None:
        """End all work. The order matters: nothing may draw, or deliver a frame, once the 3D view is gone."""
        if not self._is_open:
            return
        self._is_open = False
        self._redrawing.stop()
        self.tools.shut_down()
        self.placing.worker.shut_down()
        self.maps.worker.shut_down()
        self.overlay.worker.shut_down()
        self.headset.worker.shut_down()
        self.link_study.worker.shut_down()
        self.glitch_scan.worker.shut_down()
        self.glitch_study.worker.shut_down()
        self.session.solving.shut_down()
        self.exports.shut_down()
        self.file_work.shut_down()
        self.recovery.shut_down(keep_edits)
        self.room.shut_down()
        self._collector.close()
