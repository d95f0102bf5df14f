"""The list of what is in the scene, and the form for whichever is selected."""

from functools import partial
from typing import Any

from pydantic import BaseModel
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from beamroom.scenario import Audience, BaseStation, Obstacle, Panel, Scenario, edited
from beamroom.scenario.building import PLAIN_LOSS_DB
from beamroom.scenario.items import Item, items
from beamroom.scenario.mounting import array_facing, panel_facing
from beamroom.scenario.moving import resized
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.link_study import LinkStudy
from beamroom_gui.state.selection import Subject
from beamroom_gui.state.session import Session
from beamroom_gui.views.inspector.link_budget import LinkBudget
from beamroom_gui.widgets.controls import finish_typing, label, menu_button, row, scrolling, tool_button
from beamroom_gui.widgets.form import Form
from beamroom_gui.widgets.theme import DARK, Theme, asset_icon, dot_icon

_SECTIONS = ("room", "radio", "video", "audience")
_MOST_LIST_ROWS = 8
# The dataset controls choose the traces, and a user's position is shown for the present time.
_HIDDEN = {*Audience().trace_keys, "at_s", "draws", "outline_m", "height_m"}


def _section(scenario: Scenario, selection: Subject) -> BaseModel:
    if isinstance(selection, str):
        return getattr(scenario, selection)
    found = getattr(scenario, selection.kind)
    return found[selection.number] if isinstance(found, tuple) else found


def _name(selection: Subject) -> str:
    return selection.capitalize() if isinstance(selection, str) else selection.name


class Inspector(QFrame):
    def __init__(self, session: Session, study: LinkStudy, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.session = session
        self.theme = DARK
        self._is_new = Changes()
        self._entries: list[Subject] = []
        self._shown = session.selection.subject
        self._subjects: dict[type, Subject] = {}  # what each form last showed
        self._forms: dict[type, Form] = {}

        self._add = menu_button("Add", [actions[name] for name in ("add_users", "add_irs", "add_obstacles")])
        self.list = QListWidget()
        self.list.setFlow(QListWidget.Flow.LeftToRight)
        self.list.setWrapping(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setIconSize(QSize(14, 14))
        self.list.setAccessibleName("Scene")
        self.list.currentRowChanged.connect(lambda index: session.selection.select(self._entries[index]))
        self._title = label(style="heading")
        self.budget = LinkBudget(session, study)
        self._seed = Form(Scenario, ["seed"], lambda key, value: self._apply("Change Seed", {key: value}))

        page = QWidget()
        page.setObjectName("panel")
        self._page = QVBoxLayout(page)
        self._page.setContentsMargins(10, 0, 10, 8)
        self._page.addWidget(self.budget)
        self._page.addWidget(self._seed)
        self._page.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addLayout(row(label("Scene", "heading"), None, self._add, margins=(10, 0, 6, 0)))
        layout.addLayout(row(self.list, margins=(6, 0, 0, 0)))
        buttons = tool_button(actions["duplicate"]), tool_button(actions["delete"])
        layout.addLayout(row(self._title, None, *buttons, margins=(10, 2, 6, 0)))
        layout.addWidget(scrolling(page), 1)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 34)

    @property
    def form(self) -> Form:
        """The selection's form. Forms are made on first use, and one serves all things of a kind."""
        kind = type(_section(self.session.document.scenario, self.session.selection.subject))
        if kind not in self._forms:
            keys = [key for key in kind.model_fields if key not in _HIDDEN]
            self._forms[kind] = Form(kind, keys, partial(self._change, kind))
            self._page.insertWidget(1, self._forms[kind])
        return self._forms[kind]

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.budget.restyle(theme)
        self._add.setIcon(asset_icon("add", theme.text))

    def _change(self, kind: type, key: str, value: Any) -> None:
        """Change what the form shows, which may no longer be selected when a field gives up its value."""
        session = self.session
        selection = self._subjects[kind]
        if isinstance(selection, Item) and selection not in items(session.document.scenario):
            return
        section = _section(session.document.scenario, selection)
        changes = {key: value}
        if key == "position_m" and isinstance(selection, Item) and selection.kind == "users":
            changes["at_s"] = round(session.playback.time_s, 6)
        prefix = selection if isinstance(selection, str) else selection.key
        title = type(section).model_fields[key].title
        if (selection, key) == ("room", "size_m"):
            session.document.edit("Resize the room", partial(resized, size=value), repeats=True)
            self._is_new.forget("values")
            return
        self._apply(f"Change {title} of {_name(selection)}", {f"{prefix}.{name}": new for name, new in changes.items()})

    def _apply(self, title: str, changes: dict[str, Any]) -> None:
        self.session.document.edit(title, partial(edited, changes=changes), repeats=True)
        self._is_new.forget("values")  # a refused value must go back to what it was

    def redraw(self) -> None:
        session = self.session
        if session.selection.subject != self._shown:
            finish_typing()
            self._shown = session.selection.subject
        scenario = session.document.scenario
        subject = session.selection.subject
        entries: list[Subject] = [*_SECTIONS, *items(scenario)]
        if self._is_new("list", entries, self.theme, self.width()):
            self._fill_list(entries)
        if self._is_new("selection", subject, entries, self.theme, self.width()):
            self._show_form_of(subject)
        poses = None if session.selection.user is None else session.playback.poses
        if self._is_new("values", subject, scenario, poses):
            section = _section(scenario, subject)
            self._subjects[type(section)] = subject
            self.form.show_values(section, self._effective_values())
            self._seed.show_values(scenario, {})
        self.budget.redraw()

    def _show_form_of(self, subject: Subject) -> None:
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(self._entries.index(subject))
        self._title.setText(_name(subject))
        shown = self.form
        for form in self._forms.values():
            form.setVisible(form is shown)
        self._seed.setVisible(subject == "audience")

    def _effective_values(self) -> dict[str, Any]:
        """The selection's values at the present time, with those that the scenario leaves unset."""
        scenario = self.session.document.scenario
        station = scenario.base_station
        number = self.session.selection.user
        match _section(scenario, self.session.selection.subject):
            case BaseStation():
                return {"rows": station.array_shape[0], "facing_deg": array_facing(scenario.geometry, station)}
            case Panel() as panel:
                return {"facing_deg": panel_facing(scenario.geometry, panel, station)}
            case Obstacle() as obstacle:
                return obstacle.slab._asdict() | {
                    "loss_db": PLAIN_LOSS_DB if obstacle.loss_db is None else obstacle.loss_db
                }
        if number is None:
            return {}
        poses = self.session.playback.poses
        user = scenario.users[number]
        return {
            "position_m": poses.head_m[number].round(3).tolist(),
            "zone_centre_m": [round(value, 3) for value in user.zone_centre],
            "gaze_deg": poses.gaze_deg[number].round(1).tolist(),
            "viewer": scenario.viewers[number],
            "content": user.content or scenario.video.content,
        }

    def _fill_list(self, entries: list[Subject]) -> None:
        theme = self.theme
        self._entries = entries
        cell = QSize((self.width() - 20) // 2, self.fontMetrics().height() + 7)
        shades = {"base_station": theme.text, "irs": theme.irs, "obstacles": theme.obstacle}
        with QSignalBlocker(self.list):
            self.list.clear()
            for entry in entries:
                if isinstance(entry, str):
                    icon = asset_icon("settings", theme.muted)
                else:
                    icon = dot_icon(shades.get(entry.kind) or theme.user(entry.number), entry.kind == "users")
                item = QListWidgetItem(icon, _name(entry), self.list)
                item.setSizeHint(cell)
        self.list.setFixedHeight(cell.height() * min((len(entries) + 1) // 2, _MOST_LIST_ROWS) + 2)
