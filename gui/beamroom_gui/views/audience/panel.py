"""The dataset's videos, and which viewer drives which user."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QHeaderView, QSizePolicy, QTreeWidget, QTreeWidgetItem, QVBoxLayout

from beamroom.scenario import Audience, edited
from beamroom.simulation.scene import Scene
from beamroom_gui.services.datasets import Datasets, Glance
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.views.audience.attention_map import AttentionMap
from beamroom_gui.widgets.controls import Choice, label, plain_tip, row, smaller
from beamroom_gui.widgets.form import Form
from beamroom_gui.widgets.theme import DARK, Theme, dot_icon
from beamroom_gui.worker import Worker

_VIDEO = Qt.ItemDataRole.UserRole
_LONGEST_NAME = 12


def _video_item(table: QTreeWidget, video: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem(table, [video])
    item.setData(0, _VIDEO, video)
    return item


def _table(*titles: str, stretching: int) -> QTreeWidget:
    table = QTreeWidget()
    table.setHeaderLabels(list(titles))
    table.setRootIsDecorated(False)
    table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
    table.header().setStretchLastSection(False)
    table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    table.header().setSectionResizeMode(stretching, QHeaderView.ResizeMode.Stretch)
    return table


def _state(scene: Scene, user: int, slot: int) -> str:
    if scene.scenario.users[user].gaze_deg:
        return "fixed gaze"
    if user in scene.ended(slot):
        return "ended"
    return "reused" if user in scene.reusing else ""


class AudiencePanel(QFrame):
    def __init__(self, session: Session, datasets: Datasets, file_work: Worker) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setFont(smaller(self.font(), 0.92))
        self.datasets = datasets
        self.session = session
        self._file_work = file_work
        self.theme = DARK
        self._is_new = Changes()
        self._videos: list[QTreeWidgetItem] = []
        self._rows: list[tuple[QTreeWidgetItem, Choice]] = []
        self.videos = _table("Video", "Viewers", "Length", stretching=0)
        self.videos.currentItemChanged.connect(self._choose_video)
        self.users = _table("User", "Viewer", "", stretching=1)
        self.users.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.timing = Form(Audience, ["start_s", "heading_deg"], self._change)
        self.caveat = label(style="muted", wrap=True)
        self.attention = AttentionMap(session, file_work)

        first = QVBoxLayout()
        first.addWidget(self.videos, 1)
        first.addWidget(self.timing)
        third = QVBoxLayout()
        third.addWidget(self.attention, 1)
        third.addLayout(row(self.caveat, margins=(34, 0, 0, 0)))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 2, 4, 6)
        layout.setSpacing(14)
        layout.addLayout(first, 3)
        layout.addWidget(self.users, 3)
        layout.addLayout(third, 5)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.attention.restyle(theme)

    def _choose_video(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.datasets.choose_video(item.data(0, _VIDEO))

    def _change(self, key: str, value: float) -> None:
        title = f"Change {Audience.model_fields[key].title}"
        self.session.document.edit(title, partial(edited, changes={f"audience.{key}": value}), repeats=True)

    def _assign(self, user: int, viewer: int) -> None:
        changes = {f"users.{user}.viewer": viewer, f"users.{user}.gaze_deg": None}
        pinned = {f"users.{n}.viewer": each for n, each in enumerate(self.session.document.drawn_scene.viewers)}
        self.session.document.edit(f"Assign a viewer to User {user + 1}", partial(edited, changes=pinned | changes))

    def redraw(self) -> None:
        if not self.isVisible():
            return
        session = self.session
        scene = self.session.document.drawn_scene
        datasets = self.datasets
        datasets.glance_at_next()
        if self._is_new("videos", datasets.videos, scene.recording, len(datasets.glances), self._file_work.busy):
            self._list_videos()
        if self._is_new("users", scene.recording, len(scene.viewers), self.theme):
            self._list_users()
        states = [_state(scene, n, session.playback.slot) for n in range(len(scene.viewers))]
        if self._is_new("states", states, scene, self.theme):
            for n, (item, choice) in enumerate(self._rows):
                item.setText(2, states[n])
                choice.value = scene.viewers[n]
        self.timing.show_values(scene.scenario.audience, {})
        self.attention.redraw()

    def _list_videos(self) -> None:
        datasets = self.datasets
        recording = self.session.document.scene.recording
        table = self.videos
        names = datasets.videos
        with QSignalBlocker(table):
            if self._is_new("names", names):
                table.clear()
                self._videos = [_video_item(table, name) for name in names]
            for name, item in zip(names, self._videos, strict=True):
                figures = datasets.glances.get(name)
                if recording and name == recording.video:
                    figures = Glance(recording.viewers, recording.duration_s)
                    if not self._file_work.busy or table.currentItem() is None:
                        table.setCurrentItem(item)
                item.setText(1, str(figures.viewers) if figures else "")
                item.setText(2, f"{figures.duration_s:.0f} s" if figures else "")
        caveat = datasets.dataset.format.caveat if datasets.dataset else ""
        notes = recording.notes if recording else ()
        self.caveat.setText(" ".join((*notes, caveat)).strip())
        self.caveat.setVisible(bool(self.caveat.text()))

    def _list_users(self) -> None:
        recording = self.session.document.scene.recording
        traces = dict(sorted(recording.traces.items())) if recording else {}
        viewers = {
            f"{viewer} ({trace.name[:_LONGEST_NAME]}), {trace.time_s[-1] - trace.time_s[0]:.0f} s": viewer
            for viewer, trace in traces.items()
        }
        self._rows = []
        self.users.clear()
        for n in range(len(self.session.document.scenario.users)):
            item = QTreeWidgetItem(self.users, [str(n + 1)])
            choice = Choice(viewers or ["synthetic"], partial(self._assign, n))
            item.setIcon(0, dot_icon(self.theme.user(n), True))
            choice.setEnabled(bool(viewers))
            for index, trace in enumerate(traces.values()):
                choice.setItemData(index, plain_tip("\n".join((trace.name, *trace.notes))), Qt.ItemDataRole.ToolTipRole)
            self.users.setItemWidget(item, 1, choice)
            self._rows.append((item, choice))
