"""`beamroom.headset_view`: what a user sees in a frame."""

from pathlib import Path

from PIL import Image

from beamroom.api.exporting import STILL
from beamroom.common.errors import InputError
from beamroom.plotting.headset.panorama import chosen_panorama
from beamroom.plotting.headset.reception import Side, reception_of
from beamroom.plotting.headset.sheets import Sheet
from beamroom.simulation.frames import Frame


def headset_view(
    frame: Frame, user: int = 0, *, beside: Frame | None = None, picture: str | Path | None = None, width: int = 960
) -> Image.Image:
    """What a user sees in a frame, with its captions. Users count from 0, and the blur is only an illustration.

    beside: a second frame, which is drawn to the right as B.
    picture: an equirectangular one, in place of the built-in one.
    """
    frames = {"": frame} if beside is None else {"A": frame, "B": beside}
    if not all(isinstance(each, Frame) for each in frames.values()):
        raise InputError("headset_view takes the frames of beamroom.play or load_snapshot; for a file, use export")
    sides = [Side(name, reception_of(each)) for name, each in frames.items()]
    return Sheet(user, chosen_panorama(picture).panorama, STILL.checked(width)).draw(sides)
