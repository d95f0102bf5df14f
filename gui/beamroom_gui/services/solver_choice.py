"""The solvers on offer: the built-in ones, and the files that the user has chosen since the window opened."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QInputDialog

from beamroom.common.errors import InputError
from beamroom.solvers.registry import BUILT_IN, solver_named
from beamroom.solvers.settings import Settings
from beamroom.solvers.user.own_code import functions_in
from beamroom_gui.services.files import Files

ANOTHER = "a file…"


class Solvers:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.session = files.session
        self.named = {name: name for name in BUILT_IN}  # by label

    def label(self, solver: str) -> str:
        short = Settings(solver).solver_label.removesuffix(".safetensors")
        return short if self.named.get(short, solver) == solver else solver

    def use(self, solver: str) -> None:
        self.named[self.label(solver)] = solver
        if solver_named(solver).is_own_code:
            self.session.reload_solver()
        self.files.banner.withdraw()
        if solver_named(solver).runs_apart:  # a slot takes minutes
            self.session.set_playing(False)
        self.session.change_settings(solver=solver)

    def pick(self, label: str) -> None:
        if label == ANOTHER:
            self.choose_file()
        elif label in self.named:
            self.use(self.named[label])
        self.session.changed.emit(True)

    def choose_file(self) -> None:
        parent = self.files.parent
        kinds = "Python solvers and trained models (*.py *.safetensors)"
        chosen = QFileDialog.getOpenFileName(parent, "Your own solver or model", str(self.files.folder), kinds)[0]
        try:
            if chosen.lower().endswith(".py"):
                names = functions_in(Path(chosen))
                name, agreed = (
                    (names[0], True)
                    if len(names) == 1
                    else QInputDialog.getItem(parent, "Your own solver", "Function", names, 0, False)
                )
                chosen = f"{chosen}:{name}" if agreed else ""
            if chosen:
                self.use(chosen)
        except InputError as error:
            self.files.complain(error)
