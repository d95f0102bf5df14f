"""What is selected."""

from PySide6.QtCore import QObject, Signal

from beamroom.scenario import Scenario
from beamroom.scenario.items import Item, items
from beamroom.scenario.parts import Part, has_part
from beamroom_gui.state.document import Document

Subject = Item | Part | str  # a thing in the room, a part of the building, or the key of a section of the scenario
_FIRST_USER = Item("users", 0)


def is_in(scenario: Scenario, subject: Subject) -> bool:
    if isinstance(subject, Item):
        return subject in items(scenario)
    if isinstance(subject, Part):
        return has_part(scenario.geometry, subject)
    return getattr(scenario, subject) is not None


class Selection(QObject):
    """It is always something that the scene has."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.subject: Subject = _FIRST_USER
        document.opened.connect(self._select_first_user)
        document.scene_replaced.connect(self._leave_what_is_gone)

    @property
    def item(self) -> Item | None:
        return self.subject if isinstance(self.subject, Item) else None

    @property
    def part(self) -> Part | None:
        return self.subject if isinstance(self.subject, Part) else None

    @property
    def user(self) -> int | None:
        item = self.item
        return item.number if item and item.kind == "users" else None

    def select(self, subject: Subject) -> None:
        self.subject = subject
        self.changed.emit()

    def _select_first_user(self) -> None:
        self.select(_FIRST_USER)

    def _leave_what_is_gone(self) -> None:
        if not is_in(self._document.scenario, self.subject):
            self.select(Item("base_station") if self.item else "room")
