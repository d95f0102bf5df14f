"""The tool windows. Each loads when it is first asked for, since its libraries may take a second or two."""

import pkgutil
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer

from beamroom.numeric import torch_library
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.services.solver_choice import Solvers
from beamroom_gui.state.session import Session
from beamroom_gui.tools.tool_window import ToolWindow
from beamroom_gui.widgets.theme import DARK, Theme


class _Tool(NamedTuple):
    window: str  # its class, within this package
    takes_solvers: bool = False
    needs_torch: bool = False


_TOOLS = {
    "compare": _Tool("comparing:Comparing", takes_solvers=True),
    "decide": _Tool("deciding:Deciding"),
    "survey": _Tool("surveying:Surveying"),
    "train": _Tool("training:TrainingWindow", takes_solvers=True),
    "predict": _Tool("predicting:PredictingWindow"),
    "powered-irs": _Tool("studies.powered_irs:PoweredIrsWindow", needs_torch=True),
    "edge-caching": _Tool("studies.edge_caching:EdgeCachingWindow", needs_torch=True),
    "digital-twin": _Tool("studies.digital_twin:DigitalTwinWindow", needs_torch=True),
}


def _load(tool: _Tool) -> Callable[..., ToolWindow]:
    if tool.needs_torch:
        torch_library.preload()
    return pkgutil.resolve_name(f"{__package__}.{tool.window}")


class Tools:
    def __init__(self, session: Session, dialogs: Dialogs, file_work: FileWork, solvers: Solvers) -> None:
        self._session = session
        self._dialogs = dialogs
        self._file_work = file_work
        self._solvers = solvers
        self._theme = DARK
        self._is_shut_down = False
        self.windows: dict[str, ToolWindow] = {}

    def show(self, name: str) -> None:
        if name in self.windows:
            self._raise(name)
        else:
            self._file_work.submit_aloud("Loading…", partial(_load, _TOOLS[name]), partial(self._make, name))

    def _make(self, name: str, window_class: Callable[..., ToolWindow]) -> None:
        if name not in self.windows:
            if _TOOLS[name].takes_solvers:
                window_class = partial(window_class, solvers=self._solvers)
            self.windows[name] = window_class(self._session, self._dialogs)
            self.windows[name].restyle(self._theme)
        QTimer.singleShot(1, self.windows[name], partial(self._raise, name))  # lets a frame through

    def _raise(self, name: str) -> None:
        if not self._is_shut_down:
            self.windows[name].show()
            self.windows[name].raise_()
            self.windows[name].activateWindow()

    def is_open(self, name: str) -> bool:
        return name in self.windows and self.windows[name].isVisible()

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        for window in self.windows.values():
            window.restyle(theme)

    def shut_down(self) -> None:
        self._is_shut_down = True
        for window in self.windows.values():
            window.shut_down()
