"""The tool windows. Each loads when it is first asked for."""

import pkgutil
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer

from beamroom.numeric import torch_library
from beamroom.papers.studies.catalogue import NAMES
from beamroom_gui.widgets.theme import Theme

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow
    from beamroom_gui.tools.tool_window import ToolWindow

_WINDOWS = {
    "compare": "beamroom_gui.tools.comparing:Comparing",
    "decide": "beamroom_gui.tools.deciding:Deciding",
    "train": "beamroom_gui.tools.training:TrainingWindow",
    "powered-irs": "beamroom_gui.tools.studies.powered_irs:PoweredIrsWindow",
    "edge-caching": "beamroom_gui.tools.studies.edge_caching:EdgeCachingWindow",
    "digital-twin": "beamroom_gui.tools.studies.digital_twin:DigitalTwinWindow",
}


class Tools:
    def __init__(self, main: "MainWindow") -> None:
        self.main = main
        self._closed = False
        self.windows: dict[str, ToolWindow] = {}

    def show(self, name: str) -> None:
        def load() -> Any:
            if name in NAMES:
                torch_library.preload()
            return pkgutil.resolve_name(_WINDOWS[name])

        if name in self.windows:
            self._raise(name)
        else:  # its libraries may take a second or two
            self.main.files.in_background("Loading…", load, partial(self._make, name))

    def _make(self, name: str, kind: Any) -> None:
        if name not in self.windows:
            self.windows[name] = kind(self.main)
            self.windows[name].restyle(self.main.theme)
        QTimer.singleShot(1, self.main, partial(self._raise, name))  # lets a frame through

    def _raise(self, name: str) -> None:
        if not self._closed:
            self.windows[name].show()
            self.windows[name].raise_()
            self.windows[name].activateWindow()

    def is_open(self, name: str) -> bool:
        return name in self.windows and self.windows[name].isVisible()

    def restyle(self, theme: Theme) -> None:
        for window in self.windows.values():
            window.restyle(theme)

    def shut_down(self) -> None:
        self._closed = True
        for window in self.windows.values():
            window.job.shut_down()
            window.close()
