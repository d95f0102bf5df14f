"""The solvers on offer: the built-in ones, and the files that the user has chosen since the window opened."""

from beamroom.common.errors import InputError
from beamroom.solvers.registry import BUILT_IN, solver_named
from beamroom.solvers.settings import Settings
from beamroom.solvers.user.own_code import functions_in
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session


def choose_own(dialogs: Dialogs, noun: str) -> str | None:
    """Ask for a trained file, or a Python file and a function in it. The name is as a solver's or a predictor's is."""
    filters = f"Python {noun}s and trained models (*.py *.safetensors)"
    path = dialogs.choose_file(f"Your own {noun} or model", filters)
    if path is None:
        return None
    if path.suffix.lower() != ".py":
        return str(path)
    names = functions_in(path)
    function = names[0] if len(names) == 1 else dialogs.choose_among(f"Your own {noun}", "Function", names)
    return f"{path}:{function}" if function else None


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
            session.solving.reload_own_files()
        session.notices.withdraw_problem()
        if solver_named(solver).runs_apart:  # a slot takes minutes
            session.playback.set_playing(False)
        session.solving.use_solver(solver)

    def choose_file(self) -> None:
        try:
            if solver := choose_own(self._dialogs, "solver"):
                self.use(solver)
        except InputError as error:
            self._session.notices.complain(error)
