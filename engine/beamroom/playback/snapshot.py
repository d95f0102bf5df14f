"""A scene with what has been solved of it, as the window shows it."""

from dataclasses import dataclass, field, replace

import numpy as np

from beamroom.playback.history import History
from beamroom.simulation.frames import Frame, simulate
from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings, solver_of


@dataclass(frozen=True, eq=False)
class Snapshot:
    scene: AnyScene
    settings: Settings
    frames: list[Frame]  # of this scene and these settings, by slot
    slot: int = 0  # the one on show
    curves: dict[str, np.ndarray] = field(default_factory=dict)  # with the stale numbers of earlier scenes
    fresh: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    edits: tuple[int, ...] = ()
    camera: np.ndarray | None = None
    picture: bytes | None = None  # of the room, as PNG
    backdrop: bytes | None = None  # the picture behind the tiles, as JPEG

    @classmethod
    def of(cls, history: History, slot: int, camera: np.ndarray | None = None) -> Snapshot:
        """A copy of the history, which later playing leaves alone."""
        return cls(
            scene=history.scene,
            settings=history.settings,
            frames=[history.frames[number] for number in sorted(history.frames)],
            slot=slot,
            curves={name: curve.copy() for name, curve in history.curves.items()},
            fresh=history.fresh.copy(),
            edits=tuple(sorted(history.edits)),
            camera=camera,
        )

    def history(self) -> History:
        """A history to play on from."""
        history = History(self.scene, self.settings)
        history.extend(len(self.fresh))
        for name, curve in self.curves.items():
            history.curves[name][: len(curve)] = curve
        history.fresh[: len(self.fresh)] = self.fresh
        for frame in self.frames:
            history.record(frame)
        history.complete_headset_curve()
        history.edits = set(self.edits)
        return history

    def with_slot_on_show(self) -> Snapshot:
        """Solve that slot if its answer was still on the way. A solver that is slow or absent is not waited for."""
        if any(frame.slot == self.slot for frame in self.frames) or not solver_of(self.settings).is_quick:
            return self
        frames = [*self.frames, simulate(self.scene, self.slot, self.settings)]
        return replace(self, frames=sorted(frames, key=lambda frame: frame.slot))
