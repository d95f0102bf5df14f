"""The dataset's videos, and which viewer drives which user."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QHeaderView, QSizePolicy, QTreeWidget, QTreeWidgetItem, QVBoxLayout

from beamroom.scenario import Audience, edited
from beamroom.simulation.scene import Scene
from beamroom_gui.services.datasets import Datasets
from beamroom_gui.views.audience.attention_map import AttentionMap
from beamroom_gui.views.inspector.form import Form
from beamroom_gui.widgets.controls import Changes, Choice, label, plain_tip, row, smaller
from beamroom_gui.widgets.theme import DARK, Theme, dot_icon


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
    return "ended" if user in scene.ended(slot) else "reused" if user in scene.reusing else ""


class AudiencePanel(QFrame):
    def __init__(self, datasets: Datasets) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setFont(smaller(self.font(), 0.92))
        self.datasets = datasets
        self.session = datasets.session
        self.theme = DARK
        self._is_new = Changes()
        self._videos: list[QTreeWidgetItem] = []
        self._rows: list[tuple[QTreeWidgetItem, Choice]] = []
        self._offered: list[int] = []
        self.videos = _table("Video", "Viewers", "Length", stretching=0)
        self.videos.currentItemChanged.connect(lambda item, _: datasets.choose_video(item.text(0)) if item else None)
        self.users = _table("User", "Viewer", "", stretching=1)
        self.users.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.timing = Form(Audience, ["start_s", "heading_deg"], self._change)
        self.caveat = label(style="muted", wrap=True)
        self.attention = AttentionMap(self.session, datasets.files.tasks)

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

    def _change(self, key: str, value: float) -> None:
        title = f"Change {Audience.model_fields[key].title}"
        self.session.edit(title, partial(edited, changes={f"audience.{key}": value}), repeats=True)

    def _assign(self, user: int, choice: str) -> None:
        changes = {f"users.{user}.viewer": int(choice.partition(" ")[0]), f"users.{user}.gaze_deg": None}
        pinned = {f"users.{n}.viewer": viewer for n, viewer in enumerate(self.session.drawn_scene.viewers)}
        self.session.edit(f"Assign a viewer to User {user + 1}", partial(edited, changes=pinned | changes))

    def redraw(self) -> None:
        if not self.isVisible():
            return
        session = self.session
        scene = self.session.drawn_scene
        datasets = self.datasets
        datasets.glance_at_next()
        if self._is_new(
            "videos", datasets.videos, scene.recording, len(datasets.glances), datasets.files.tasks.pending == 0
        ):
            self._list_videos()
        if self._is_new("users", scene.recording, len(scene.viewers), self.theme):
            self._list_users()
        states = [_state(scene, n, session.slot) for n in range(len(scene.viewers))]
        if self._is_new("states", states, scene, self.theme):
            for n, (item, choice) in enumerate(self._rows):
                item.setText(2, states[n])
                choice.setCurrentIndex(self._offered.index(scene.viewers[n]) if scene.recording else 0)
        self.timing.show_values(scene.scenario.audience, {})
        self.attention.redraw()

    def _list_videos(self) -> None:
        datasets = self.datasets
        recording = self.session.scene.recording
        table = self.videos
        names = datasets.videos
        with QSignalBlocker(table):
            if self._is_new("names", names):
                table.clear()
                self._videos = [QTreeWidgetItem(table, [name]) for name in names]
            for name, item in zip(names, self._videos, strict=True):
                figures = datasets.glances.get(name)
                if recording and name == recording.video:
                    figures = recording.viewers, recording.duration_s
                    if not datasets.files.tasks.pending or table.currentItem() is None:
                        table.setCurrentItem(item)
                item.setText(1, str(figures[0]) if figures else "")
                item.setText(2, f"{figures[1]:.0f} s" if figures else "")
        caveat = datasets.dataset.format.caveat if datasets.dataset else ""
        notes = recording.notes if recording else ()
        self.caveat.setText(" ".join((*notes, caveat)).strip())
        self.caveat.setVisible(bool(self.caveat.text()))

    def _list_users(self) -> None:
        recording = self.session.scene.recording
        traces = dict(sorted(recording.traces.items())) if recording else {}
        texts = [f"{n} ({trace.name[:12]}), {trace.time_s[-1] - trace.time_s[0]:.0f} s" for n, trace in traces.items()]
        self._offered = list(traces)
        self._rows = []
        self.users.clear()
        for n in range(len(self.session.scenario.users)):
            item = QTreeWidgetItem(self.users, [str(n + 1)])
            choice = Choice(texts or ["synthetic"], partial(self._assign, n))
            item.setIcon(0, dot_icon(self.theme.user(n), True))
            choice.setEnabled(bool(texts))
            for index, trace in enumerate(traces.values()):
                choice.setItemData(index, plain_tip("\n".join((trace.name, *trace.notes))), Qt.ItemDataRole.ToolTipRole)
            self.users.setItemWidget(item, 1, choice)
            self._rows.append((item, choice))
