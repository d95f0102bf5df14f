"""Qt's actions and menus for the commands."""

import math
from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QMenu, QMenuBar

from beamroom_gui.app.commands import GESTURES, Command, FileList, Menu, Run
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.document import Document, Step
from beamroom_gui.state.playback import Playback
from beamroom_gui.widgets.controls import finish_typing, label, literal_text, plain_text
from beamroom_gui.widgets.theme import DARK, Theme, asset_icon


def _with_last_step(text: str, steps: list[Step]) -> str:
    return f"{text} {literal_text(steps[-1].label)}" if steps else text


class Menus(QObject):
    command_ran = Signal()

    def __init__(self, bar: QMenuBar, menus: Iterable[Menu], document: Document, playback: Playback) -> None:
        super().__init__(bar)
        self._bar = bar
        self._document = document
        self._playback = playback
        self._theme = DARK
        self._is_new = Changes()
        self._commands: list[Command] = []
        self.actions: dict[str, QAction] = {}
        for menu in menus:
            self._fill(bar.addMenu(menu.title), menu)
        bar.window().addActions(list(self.actions.values()))  # so that shortcuts work while the menus are hidden

    def _fill(self, widget: QMenu, menu: Menu) -> None:
        for entry in menu.entries:
            if isinstance(entry, Command):
                widget.addAction(self._action_for(entry))
            elif isinstance(entry, Menu):
                self._fill(widget.addMenu(entry.title), entry)
            elif isinstance(entry, FileList):
                submenu = widget.addMenu(entry.title)
                submenu.aboutToShow.connect(partial(self._list_files, submenu, entry))
            else:
                widget.addSeparator()

    def _action_for(self, command: Command) -> QAction:
        words = plain_text(command.text)
        action = QAction(command.text, self._bar.window(), checkable=command.checked is not None)
        action.setShortcuts([QKeySequence(keys) for keys in command.keys])
        action.setToolTip(f"{words} ({command.keys[0]})" if command.keys else words)
        action.setIconText(command.short or words)
        action.setIconVisibleInMenu(False)
        action.triggered.connect(partial(self._run, command.run))
        self._commands.append(command)
        self.actions[command.name] = action
        return action

    def _run(self, run: Run, _checked: bool = False) -> None:
        finish_typing()
        run()
        self.command_ran.emit()

    def _list_files(self, menu: QMenu, files: FileList) -> None:
        menu.clear()
        for path in files.paths():
            menu.addAction(literal_text(path), partial(self._run, partial(files.open, path)))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def restyle(self, theme: Theme) -> None:
        self._theme = theme

    def redraw(self) -> None:
        for command in self._commands:
            if command.enabled:
                self.actions[command.name].setEnabled(command.enabled())
            if command.checked:
                self.actions[command.name].setChecked(command.checked())
        if self._is_new("icons", self._theme, self._playback.playing):
            self._set_icons()
        self.actions["undo"].setText(_with_last_step("&Undo", self._document.past))
        self.actions["redo"].setText(_with_last_step("&Redo", self._document.future))

    def _set_icons(self) -> None:
        icons = {command.name: command.icon for command in self._commands if command.icon}
        if self._playback.playing:
            icons["play"] = "pause"
        for name, icon in icons.items():
            self.actions[name].setIcon(asset_icon(icon, self._theme.text))

    def show_shortcuts(self) -> None:
        keys = {plain_text(command.text): " or ".join(command.keys) for command in self._commands if command.keys}
        dialog = QDialog(self._bar.window())
        dialog.setWindowTitle("Shortcuts")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        grid = QGridLayout(dialog)
        grid.setHorizontalSpacing(24)
        grid.setVerticalSpacing(3)
        entries = [*keys.items(), *GESTURES.items()]
        lines = math.ceil(len(entries) / 2)
        for number, (what, how) in enumerate(entries):
            half, line = divmod(number, lines)
            grid.addWidget(label(what), line, 2 * half)
            grid.addWidget(label(how, "muted"), line, 2 * half + 1)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(dialog.close)
        grid.addWidget(buttons, lines, 3)
        dialog.show()
