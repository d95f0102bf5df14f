"""Choosing the scene's predictor of gaze."""

from functools import partial

from beamroom.common.errors import InputError
from beamroom.scenario import edited
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.solver_choice import choose_own
from beamroom_gui.state.session import Session


def use_predictor(session: Session, name: str) -> None:
    session.notices.withdraw_problem()
    session.document.edit("Change Predictor", partial(edited, changes={"video.predictor": name}))


def choose_own_predictor(session: Session, dialogs: Dialogs) -> None:
    try:
        if name := choose_own(dialogs, "predictor"):
            use_predictor(session, name)
            session.solving.reload_own_files()
    except InputError as error:
        session.notices.complain(error)
