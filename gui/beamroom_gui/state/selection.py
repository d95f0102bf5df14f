"""What is selected."""

from PySide6.QtCore import QObject, Signal

from beamroom.scenario.items import Item, items
from beamroom_gui.state.document import Document

Subject = Item | str  # a thing in the room, or the key of a section of the scenario
_FIRST_USER = Item("users", 0)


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
    def user(self) -> int | None:
        item = self.item
        return item.number if item and item.kind == "users" else None

    def select(self, subject: Subject) -> None:
        self.subject = subject
        self.changed.emit()

    def _select_first_user(self) -> None:
        self.select(_FIRST_USER)

    def _leave_what_is_gone(self) -> None:
        if self.item and self.item not in items(self._document.scenario):
            self.select(Item("base_station"))
