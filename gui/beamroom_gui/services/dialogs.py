"""Asking the user for a file or a decision."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from beamroom.common.outputs import WouldReplace
from beamroom_gui.services.recent import RecentFiles

Role = QMessageBox.ButtonRole
Button = QMessageBox.StandardButton


class Answer(NamedTuple):
    text: str
    role: Role


_REPLACE = Answer("Replace", Role.DestructiveRole)


class Dialogs:
    """Modal dialogs over one window. Each gives None if it is cancelled."""

    def __init__(self, parent: QWidget, recent: RecentFiles) -> None:
        self.parent = parent
        self._recent = recent

    def over(self, parent: QWidget) -> Dialogs:
        return Dialogs(parent, self._recent)

    @property
    def folder(self) -> Path:
        return self._recent.folder

    def choose_file(self, title: str, filters: str = "") -> Path | None:
        chosen, _ = QFileDialog.getOpenFileName(self.parent, title, str(self.folder), filters)
        return Path(chosen) if chosen else None

    def choose_folder(self, title: str) -> Path | None:
        chosen = QFileDialog.getExistingDirectory(self.parent, title, str(self.folder))
        return Path(chosen) if chosen else None

    def choose_among(self, title: str, caption: str, choices: list[str]) -> str | None:
        chosen, agreed = QInputDialog.getItem(self.parent, title, caption, choices, 0, False)
        return chosen if agreed else None

    def choose_target(self, title: str, kinds: dict[str, str], stem: str) -> Path | None:
        """Ask where to save. `kinds` names each suffix, and a name typed without one takes the chosen kind's."""
        suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
        first_suffix = next(iter(kinds))
        suggestion = stem + first_suffix if len(kinds) == 1 else stem
        chosen, kind = QFileDialog.getSaveFileName(
            self.parent, title, str(self.folder / suggestion), ";;".join(suffixes)
        )
        if not chosen:
            return None
        if Path(chosen).suffix.lower() in kinds:
            return Path(chosen)
        # The dialog has not asked about the name with its suffix.
        path = Path(chosen + suffixes.get(kind, first_suffix))
        if path.exists() and QMessageBox.question(self.parent, title, "That file exists. Replace it?") != Button.Yes:
            return None
        return path

    def ask(self, title: str, question: str, *answers: Answer, default: Answer | None = None) -> Answer | None:
        """Ask a question. Without a `default` there is also Cancel, which Enter and Esc both give."""
        box = self._question_box(title, question)
        buttons = {answer: box.addButton(answer.text, answer.role) for answer in answers}
        box.setDefaultButton(buttons[default] if default else box.addButton(Button.Cancel))
        box.exec()
        box.deleteLater()
        return next((answer for answer, button in buttons.items() if button is box.clickedButton()), None)

    def ask_to_save(self, name: str) -> Button:
        """Ask about unsaved changes, and return Save, Discard or Cancel."""
        box = self._question_box("Unsaved changes", f"Save your changes to {name}?")
        box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        box.setDefaultButton(Button.Save)
        answer = box.exec()
        box.deleteLater()
        return Button(answer)

    def may_replace(self, refusal: WouldReplace) -> bool:
        """Ask about a file that no save dialog has asked about."""
        return self.ask("Replace a file", f"{refusal.path}: {refusal.cause}. Replace it?", _REPLACE) is _REPLACE

    def _question_box(self, title: str, question: str) -> QMessageBox:
        box = QMessageBox(QMessageBox.Icon.Question, title, question, parent=self.parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        return box
