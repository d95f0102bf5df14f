"""The automatic channel plan: leaving the stations' channels to it, and fixing what it has chosen."""

from functools import partial

from beamroom.scenario import edited
from beamroom_gui.state.document import Document
from beamroom_gui.state.session import Session


def can_free(document: Document) -> bool:
    return document.has_room and any(station.channel for station in document.scenario.stations)


def free(document: Document) -> None:
    document.edit("Plan the channels automatically", partial(edited, changes={"base_station.channel": None}))


def _planned(session: Session) -> list[int]:
    """The channels of the frame on show, if it is of the present scene."""
    frame = session.playback.frame
    network = frame.links.network if frame and frame.scene == session.document.scene else None
    return network.channel.tolist() if network else []


def can_fix(session: Session) -> bool:
    return any(station.channel is None for station in session.document.scenario.stations) and bool(_planned(session))


def fix(session: Session) -> None:
    changes = {f"base_station.{number}.channel": channel for number, channel in enumerate(_planned(session))}
    session.document.edit("Fix the channels", partial(edited, changes=changes))
