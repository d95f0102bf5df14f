"""The tools of the top view, and a line that says what to do next."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from beamroom.scenario.materials import USUAL_THICKNESS_M
from beamroom_gui.views.drafting.board import Drafting
from beamroom_gui.widgets.controls import Choice, Line, row, smaller, tool_button
from beamroom_gui.widgets.theme import DARK, Theme

_ALWAYS = ("select", "outline", "partitions", "corner", "door", "window", "path", "snap", "trace")
_WITH_A_PICTURE = ("scale", "slide")


class ToolStrip(QWidget):
    def __init__(self, drafting: Drafting, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._drafting = drafting
        self._theme = DARK
        self.buttons = {name: tool_button(actions[name]) for name in _ALWAYS + _WITH_A_PICTURE}
        self.material = Choice(list(USUAL_THICKNESS_M), self._use_material, "What new partitions are made of")
        self.hint = Line()
        for widget in (self.material, self.hint):
            widget.setFont(smaller(self.font()))
        layout = row(*self.buttons.values(), self.material, self.hint, margins=(6, 0, 6, 2), spacing=1)
        layout.insertSpacing(len(self.buttons), 4)
        layout.insertSpacing(layout.count() - 1, 6)
        self.setLayout(layout)
        self.hide()

    def _use_material(self, material: str) -> None:
        self._drafting.partitions.material = material
        self._drafting.choose("partitions")

    def restyle(self, theme: Theme) -> None:
        self._theme = theme

    def redraw(self) -> None:
        drafting = self._drafting
        self.setVisible(drafting.is_on and (drafting.is_drawing or not self.window().isFullScreen()))
        if self.isHidden():
            return
        for name in _WITH_A_PICTURE:
            self.buttons[name].setVisible(drafting.picture is not None)
        self.material.setVisible(drafting.tool_name == "partitions")
        self.hint.show_text(drafting.hint, self._theme.text if drafting.is_drawing else self._theme.muted)
        self.hint.setToolTip(drafting.tool.hint)
