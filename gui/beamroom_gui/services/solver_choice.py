"""The solvers on offer: the built-in ones, and the files that the user has chosen since the window opened."""

from pathlib import Path

from beamroom.common.errors import InputError
from beamroom.solvers.registry import BUILT_IN, solver_named
from beamroom.solvers.settings import Settings
from beamroom.solvers.user.own_code import functions_in
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session


class Solvers:
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        self._session = session
        self._dialogs = dialogs
        self.named = {name: name for name in BUILT_IN}  # by label

    def label(self, solver: str) -> str:
        """The solver's short name, unless another has it."""
        short = Settings(solver).solver_label.removesuffix(".safetensors")
        return short if self.named.get(short, solver) == solver else solver

    def use(self, solver: str) -> None:
        session = self._session
        self.named[self.label(solver)] = solver
        if solver_named(solver).is_own_code:
            session.solving.reload_solver()
        session.notices.withdraw_problem()
        if solver_named(solver).runs_apart:  # a slot takes minutes
            session.playback.set_playing(False)
        session.solving.use_solver(solver)

    def choose_file(self) -> None:
        filters = "Python solvers and trained models (*.py *.safetensors)"
        path = self._dialogs.choose_file("Your own solver or model", filters)
        if path is None:
            return
        try:
            if path.suffix.lower() != ".py":
                self.use(str(path))
            elif function := self._choose_function(path):
                self.use(f"{path}:{function}")
        except InputError as error:
            self._session.notices.complain(error)

    def _choose_function(self, path: Path) -> str | None:
        names = functions_in(path)
        if len(names) == 1:
            return names[0]
        return self._dialogs.choose_among("Your own solver", "Function", names)
