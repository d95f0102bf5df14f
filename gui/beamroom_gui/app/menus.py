"""Qt's actions and menus for the commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QMainWindow, QMenu

from beamroom_gui.app.commands import GESTURES, Command
from beamroom_gui.services.files import Files
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import Changes, finish_typing, label
from beamroom_gui.widgets.theme import DARK, Theme, asset_icon


def _plain(text: str) -> str:
    return text.replace("&", "").rstrip("…")


class Menus:
    def __init__(
        self, window: QMainWindow, session: Session, files: Files, menus: dict[str, list[Command | None]]
    ) -> None:
        self.session = session
        self.files = files
        self.theme = DARK
        self._is_new = Changes()
        self.commands = [command for commands in menus.values() for command in commands if command]
        self.actions: dict[str, QAction] = {}
        made = {}
        for title, commands in menus.items():
            menu = made[title] = window.menuBar().addMenu(title)
            for command in commands:
                menu.addAction(self._action(window, command)) if command else menu.addSeparator()
        window.addActions(list(self.actions.values()))  # so that shortcuts work while the menus are hidden
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(lambda: self._offer(self.recent, files.recent))
        made["&File"].insertMenu(self.actions["save"], self.recent)
        window.menuBar().removeAction(made["&Export"].menuAction())
        made["&File"].insertMenu(self.actions["take"], made["&Export"])

    def _action(self, window: QMainWindow, command: Command) -> QAction:
        action = self.actions[command.name] = QAction(command.text, window, checkable=command.checked is not None)
        action.setShortcuts([QKeySequence(keys) for keys in command.keys])
        action.setToolTip(_plain(command.text) + "".join(f" ({keys})" for keys in command.keys[:1]))
        action.setIconText(command.short or _plain(command.text))
        action.setIconVisibleInMenu(False)
        action.triggered.connect(partial(self._run, command.run))
        return action

    def _run(self, run: Callable[[], object], _checked: bool = False) -> None:
        finish_typing()
        run()
        self.session.changed.emit(False)

    def _offer(self, menu: QMenu, sources: list[str]) -> None:
        menu.clear()
        for source in sources:
            menu.addAction(source.replace("&", "&&"), partial(self._run, partial(self.files.open, source)))
        if not sources:
            menu.addAction("Nothing yet").setEnabled(False)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        playing = self.session.clock.playing
        document = self.session.document
        new_icons = self._is_new("icons", self.theme, playing)
        for command in self.commands:
            action = self.actions[command.name]
            if command.enabled:
                action.setEnabled(command.enabled())
            if command.checked:
                action.setChecked(command.checked())
            if command.icon and new_icons:
                action.setIcon(
                    asset_icon("pause" if command.name == "play" and playing else command.icon, self.theme.text)
                )
        for name, text, steps in (("undo", "&Undo", document.past), ("redo", "&Redo", document.future)):
            self.actions[name].setText(f"{text} {steps[-1].label.replace('&', '&&')}" if steps else text)

    def show_shortcuts(self) -> None:
        keys = {_plain(command.text): " or ".join(command.keys) for command in self.commands if command.keys}
        dialog = QDialog(self.recent.parentWidget())
        dialog.setWindowTitle("Shortcuts")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        grid = QGridLayout(dialog)
        grid.setHorizontalSpacing(24)
        grid.setVerticalSpacing(3)
        for column, table in ((0, keys), (2, GESTURES)):
            for line, (what, how) in enumerate(table.items()):
                grid.addWidget(label(what), line, column)
                grid.addWidget(label(how, "muted"), line, column + 1)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(dialog.close)
        grid.addWidget(buttons, len(keys), 3)
        dialog.show()
