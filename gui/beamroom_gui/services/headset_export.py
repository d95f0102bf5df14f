"""Exporting the headset view as it stands: of the chosen user, and of both designs while two are compared."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from beamroom.api.exporting import ANIMATED, STILL, USUAL_FRAMES, stride_notes
from beamroom.common.errors import InputError
from beamroom.plotting.headset.panorama import stored_panorama
from beamroom_gui.state.headset import Headset, Moment, sides_of
from beamroom_gui.state.session import Session


def _write(moments: dict[int, Moment], slot_s: float, user: int, jpeg: bytes | None, target: Path) -> list[str]:
    from beamroom.plotting.headset.sheets import Sheet  # slow to import

    if not moments:
        raise InputError("there is no headset view to export yet: the slot is still being solved")
    slots = list(moments)
    if target.suffix.lower() != ".gif":
        Sheet(user, stored_panorama(jpeg), STILL.usual).save_picture(sides_of(moments[slots[0]]), target)
        return []
    stride = math.ceil(len(slots) / USUAL_FRAMES)
    kept = [moments[slot] for slot in slots[::stride]]
    sheet = Sheet(user, stored_panorama(jpeg), ANIMATED.usual)
    sheet.save_animation(map(sides_of, kept), len(kept), slot_s * stride, target)
    return stride_notes(stride, USUAL_FRAMES)


def capture_headset(session: Session, headset: Headset, target: Path) -> Callable[[], list[str]]:
    """Capture what is to be written. The function that is returned writes it on any thread, and returns notes."""
    if target.suffix.lower() == ".gif":
        moments = headset.moments()
    else:
        moments = {session.playback.slot: now} if (now := headset.now) else {}
    slot_s = session.document.scenario.video.slot_s
    return partial(_write, moments, slot_s, headset.user, session.tile_look.jpeg, target)
