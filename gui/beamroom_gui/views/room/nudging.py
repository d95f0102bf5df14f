"""Which way an arrow key moves something."""

import numpy as np

from beamroom.plotting.camera import Camera
from beamroom.scenario import Scenario
from beamroom.scenario.items import Item
from beamroom.scenario.seating import hangs

_LEVEL_AXES = np.eye(3)[:2]


def heading(camera: Camera, scenario: Scenario, item: Item | None, rightwards: int, upwards: int) -> np.ndarray:
    """The direction that looks most like that arrow: in a wall panel's own plane, and otherwise along x or y."""
    axes = _LEVEL_AXES
    if item and item.kind == "irs" and not hangs(scenario, panel := scenario.irs[item.number]):
        mount = scenario.panel_mount(panel)
        axes = np.array((mount.right, mount.up))
    right, up, _ = camera.frame()[1]
    likeness = (axes @ (rightwards * right + upwards * up)).round(6)
    best = np.abs(likeness).argmax()
    return np.sign(likeness[best]) * axes[best]
