"""The message that is on show over the room."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal


@dataclass(frozen=True, eq=False)
class Notice:
    text: str
    is_problem: bool


class Notices(QObject):
    """There is one at a time, and the newest replaces the last."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.current: Notice | None = None

    def inform(self, text: str) -> Notice:
        self._show(notice := Notice(text, is_problem=False))
        return notice

    def complain(self, problem: str | Exception) -> None:
        self._show(Notice(str(problem), is_problem=True))

    def withdraw(self, notice: Notice) -> None:
        """Clear `notice`, unless another has replaced it."""
        if self.current is notice:
            self.clear()

    def withdraw_problem(self) -> None:
        if self.current and self.current.is_problem:
            self.clear()

    def clear(self) -> None:
        self._show(None)

    def _show(self, notice: Notice | None) -> None:
        self.current = notice
        self.changed.emit()
