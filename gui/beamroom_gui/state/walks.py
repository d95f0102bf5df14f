"""Edits of how the selected user moves."""

from functools import partial

from beamroom.scenario import Scenario, edited
from beamroom.scenario.items import Item
from beamroom.scenario.moving import moved
from beamroom.simulation.scene import Scene
from beamroom_gui.state.session import Session

TURN_STEP_DEG = 15.0


def is_replayed(session: Session, user: int) -> bool:
    scene = session.document.scene
    return isinstance(scene, Scene) and user in scene.movement.replays


def has_path(session: Session) -> bool:
    user = session.selection.user
    return user is not None and session.document.scenario.users[user].path_m is not None


def standing_place(session: Session, user: int) -> tuple[float, float, float]:
    """Where a user is now, at the height that they were given: they may be ducking."""
    x, y, _ = session.playback.poses.head_m[user].tolist()
    return x, y, session.document.scenario.users[user].position_m[2]


def pinned(session: Session, user: int, scenario: Scenario) -> Scenario:
    """The scenario with a recorded walk placed by where its user is now, so that it turns about them."""
    if not is_replayed(session, user):
        return scenario
    return moved(scenario, Item("users", user), standing_place(session, user), session.playback.time_s)


def turned_to(scenario: Scenario, user: int, turn_deg: float) -> Scenario:
    return edited(scenario, {f"users.{user}.turn_deg": round(180 - (180 - turn_deg) % 360, 1)})


def turn_selected(session: Session, by_deg: float) -> None:
    if (user := session.selection.user) is not None:
        turn_deg = session.document.scenario.users[user].turn_deg + by_deg
        label = f"Turn {Item('users', user).name}"
        session.document.edit(label, lambda now: turned_to(pinned(session, user, now), user, turn_deg), repeats=True)


def remove_path(session: Session) -> None:
    if (user := session.selection.user) is not None:
        label = f"Remove the path of {Item('users', user).name}"
        session.document.edit(label, partial(edited, changes={f"users.{user}.path_m": None}))
