"""The list of what is in the scene, and the form for whichever is selected."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from beamroom.scenario import Audience, BaseStation, Obstacle, Panel, Scenario, User, Video, edited
from beamroom.scenario.building import PLAIN_LOSS_DB
from beamroom.scenario.items import Item, all_of, items
from beamroom.scenario.mounting import array_facing
from beamroom.scenario.parts import Part, PartKind
from beamroom.scenario.paths import with_path_moved
from beamroom.scenario.refitting import with_panel_facing
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.document import Edit
from beamroom_gui.state.editing import say_what_went
from beamroom_gui.state.link_study import LinkStudy
from beamroom_gui.state.selection import Subject, is_in
from beamroom_gui.state.session import Session
from beamroom_gui.state.walks import standing_place
from beamroom_gui.views.inspector.building import Fields, part_fields, room_fields
from beamroom_gui.views.inspector.link_budget import LinkBudget
from beamroom_gui.views.inspector.predictor import PredictorChoice
from beamroom_gui.views.inspector.standard_choice import StandardChoice
from beamroom_gui.views.inspector.stations import automatic_values, fit_to_stations
from beamroom_gui.views.inspector.stepper import Stepper
from beamroom_gui.widgets.controls import finish_typing, label, menu_button, row, scrolling, tool_button
from beamroom_gui.widgets.form import Form
from beamroom_gui.widgets.theme import DARK, Theme, asset_icon, dot_icon

_SECTIONS = ("room", "radio", "video", "audience")
_MOST_LIST_ROWS = 8
# The dataset controls choose the traces, and a user's position is shown for the present time.
_TRACE_KEYS = set(Audience().trace_keys)
_HIDDEN = {"at_s", "path_m", "draws", "picture", "standard", "definition", "predictor"}
_GROUPS: dict[PartKind, str] = {"walls": "Outer walls", "partitions": "Partitions", "openings": "Openings"}
_GROUP_ICONS = {"walls": "outline", "partitions": "partitions", "openings": "door"}
_ADDING = ("add_users", "add_station", "add_irs", "add_obstacles", "partitions", "door", "window", "path", "trace")
_USUAL_TARGET_MBPS = 40.0  # offered while there is none


def _section(scenario: Scenario, selection: Item | str) -> BaseModel:
    if isinstance(selection, str):
        return getattr(scenario, selection)
    return all_of(scenario, selection.kind)[selection.number]


def _name(selection: Subject, scenario: Scenario) -> str:
    if isinstance(selection, Item):
        return selection.name_in(scenario)
    if isinstance(selection, str):
        return "Plan picture" if selection == "backdrop" else selection.capitalize()
    return selection.name


def _rounded(values: Sequence[float]) -> list[float]:
    return [round(value, 3) for value in values]


def _entries(scenario: Scenario) -> list[Subject]:
    """The first wall, partition and opening each stand for all of their kind."""
    building: list[Subject] = [*map(Part, _GROUPS), "backdrop"]
    return [*_SECTIONS, *(subject for subject in building if is_in(scenario, subject)), *items(scenario)]


def _entry_for(subject: Subject) -> Subject:
    if isinstance(subject, Part):
        return "room" if subject.kind == "corners" else Part(subject.kind)
    return subject


class Inspector(QFrame):
    def __init__(self, session: Session, study: LinkStudy, actions: dict[str, QAction], dialogs: Dialogs) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.session = session
        self.theme = DARK
        self._is_new = Changes()
        self._entries: list[Subject] = []
        self._shown = session.selection.subject
        self._subjects: dict[type, Subject] = {}  # what each form last showed
        self._forms: dict[type, Form] = {}

        self._add = menu_button("Add", [actions[name] for name in _ADDING])
        self.list = QListWidget()
        self.list.setFlow(QListWidget.Flow.LeftToRight)
        self.list.setWrapping(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setIconSize(QSize(14, 14))
        self.list.setAccessibleName("Scene")
        self.list.currentRowChanged.connect(lambda index: session.selection.select(self._entries[index]))
        self._title = label(style="heading")
        self.budget = LinkBudget(session, study)
        self._seed = Form(
            Scenario, ["seed"], lambda key, value: self._apply("Change Seed", partial(edited, changes={key: value}))
        )
        self.stepper = Stepper(session)
        self.predictor = PredictorChoice(session, actions["own_predictor"])
        self.standard = StandardChoice(session, dialogs)

        page = QWidget()
        page.setObjectName("panel")
        self._page = QVBoxLayout(page)
        self._page.setContentsMargins(10, 0, 10, 8)
        self._page.addWidget(self.budget)
        self._page.addWidget(self.stepper)
        self._page.addWidget(self.standard)
        self._page.addWidget(self._seed)
        self._page.addWidget(self.predictor)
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
        fields = self._fields(self.session.selection.subject)
        kind = type(fields.section)
        if kind not in self._forms:
            self._forms[kind] = Form(kind, fields.keys, partial(self._change, kind))
            self._page.insertWidget(3, self._forms[kind])
        return self._forms[kind]

    def _fields(self, subject: Subject) -> Fields:
        scenario = self.session.document.scenario
        if isinstance(subject, Part):
            return part_fields(scenario, subject)
        if subject == "room":
            return room_fields(scenario)
        section = _section(scenario, subject)
        hidden = _HIDDEN | _TRACE_KEYS if subject == "audience" else _HIDDEN  # a panel has columns too
        keys = [key for key in type(section).model_fields if key not in hidden]
        effective = self._effective_values(subject) | self._automatic_values(subject)
        return Fields(section, keys, effective, partial(self._with_value, subject))

    def _with_value(self, subject: Item | str, scenario: Scenario, key: str, value: Any) -> Scenario:
        if key == "facing_deg" and isinstance(subject, Item) and subject.kind == "irs":
            return with_panel_facing(scenario, subject.number, value)
        changes = {key: value}
        if key == "position_m" and isinstance(subject, Item) and subject.kind == "users":
            if scenario.users[subject.number].path_m:
                raised = edited(scenario, {f"{subject.key}.position_m": value})
                return with_path_moved(raised, subject.number, value, self.session.playback.time_s)
            changes["at_s"] = round(self.session.playback.time_s, 6)
        prefix = subject if isinstance(subject, str) else subject.key
        return edited(scenario, {f"{prefix}.{name}": new for name, new in changes.items()})

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.budget.restyle(theme)
        self.stepper.restyle(theme)
        self._add.setIcon(asset_icon("add", theme.text))

    def _change(self, kind: type[BaseModel], key: str, value: Any) -> None:
        """Change what the form shows, which may no longer be selected when a field gives up its value."""
        session = self.session
        subject = self._subjects[kind]
        before = session.document.scenario
        if not is_in(before, subject):
            return
        change = self._fields(subject).change
        title = f"Change {kind.model_fields[key].title} of {_name(subject, before)}"
        self._apply(
            "Resize the room" if (subject, key) == ("room", "size_m") else title, lambda now: change(now, key, value)
        )
        say_what_went(session.notices, before, session.document.scenario)

    def _apply(self, title: str, edit: Edit) -> None:
        self.session.document.edit(title, edit, repeats=True)
        self._is_new.forget("values")  # a refused value must go back to what it was

    def redraw(self) -> None:
        session = self.session
        if session.selection.subject != self._shown:
            if QApplication.focusWidget() is not self.stepper.number:
                finish_typing()
            self._shown = session.selection.subject
        scenario = session.document.scenario
        subject = session.selection.subject
        entries = _entries(scenario)
        if self._is_new("list", entries, self.theme, self.width()):
            self._fill_list(entries)
        if self._is_new("selection", subject, entries, self.theme, self.width(), scenario.room.size_m is None):
            self._show_form_of(subject)
        poses = None if session.selection.user is None else session.playback.poses
        if self._is_new("values", subject, scenario, poses, self._automatic_values(subject)):
            fields = self._fields(subject)
            self._subjects[type(fields.section)] = subject
            fit_to_stations(self._forms[type(fields.section)], fields.section, scenario)
            self._forms[type(fields.section)].show_values(fields.section, fields.effective)
            self._seed.show_values(scenario, {})
        self.stepper.redraw()
        self.predictor.redraw()
        self.standard.redraw()
        self.budget.redraw()

    def _show_form_of(self, subject: Subject) -> None:
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(self._entries.index(_entry_for(subject)))
        self._title.setText(_name(subject, self.session.document.scenario))
        shown = self.form
        for form in self._forms.values():
            form.setVisible(form is shown)
        self._seed.setVisible(subject == "audience")
        self.predictor.setVisible(subject == "video")

    def _automatic_values(self, subject: Subject) -> dict[str, Any]:
        frame = self.session.playback.fitting_frame
        network = frame.links.network if frame else None
        return automatic_values(self.session.document.scenario, subject, network) if isinstance(subject, Item) else {}

    def _effective_values(self, subject: Item | str) -> dict[str, Any]:
        """The values at the present time, with those that the scenario leaves unset."""
        scenario = self.session.document.scenario
        match _section(scenario, subject):
            case BaseStation() as station:
                facing_deg = _rounded(array_facing(scenario.geometry, station))
                return {"rows": station.rows or station.array_shape[0], "facing_deg": facing_deg}
            case Panel() as panel:
                return {"facing_deg": _rounded(scenario.facing_of(panel))}
            case Video(headset_target_mbps=None):
                return {"headset_target_mbps": _USUAL_TARGET_MBPS}
            case Obstacle() as obstacle:
                loss_db = PLAIN_LOSS_DB if obstacle.loss_db is None else obstacle.loss_db
                return obstacle.slab._asdict() | {"loss_db": loss_db}
            case User() as user if isinstance(subject, Item):
                poses = self.session.playback.poses
                return {
                    "position_m": _rounded(standing_place(self.session, subject.number)),
                    "zone_centre_m": _rounded(user.zone_centre),
                    "gaze_deg": poses.gaze_deg[subject.number].round(1).tolist(),
                    "viewer": scenario.viewers[subject.number],
                    "content": user.content or scenario.video.content,
                }
        return {}

    def _fill_list(self, entries: list[Subject]) -> None:
        theme = self.theme
        scenario = self.session.document.scenario
        self._entries = entries
        cell = QSize((self.width() - 20) // 2, self.fontMetrics().height() + 7)
        shades = {"base_station": theme.text, "irs": theme.irs, "obstacles": theme.obstacle}
        with QSignalBlocker(self.list):
            self.list.clear()
            for entry in entries:
                if isinstance(entry, str):
                    icon = asset_icon("trace" if entry == "backdrop" else "settings", theme.muted)
                elif isinstance(entry, Part):
                    icon = asset_icon(_GROUP_ICONS[entry.kind], theme.muted)
                elif entry.kind == "base_station" and len(scenario.stations) > 1:
                    icon = dot_icon(theme.station(entry.number), False)
                else:
                    icon = dot_icon(shades.get(entry.kind) or theme.user(entry.number), entry.kind == "users")
                item = QListWidgetItem(
                    icon, _GROUPS[entry.kind] if isinstance(entry, Part) else _name(entry, scenario), self.list
                )
                item.setSizeHint(cell)
        self.list.setFixedHeight(cell.height() * min((len(entries) + 1) // 2, _MOST_LIST_ROWS) + 2)
