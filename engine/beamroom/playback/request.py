"""What the window asks of the solver: one slot of one scene."""

import logging
from dataclasses import dataclass

from beamroom.common.errors import InputError
from beamroom.common.jobs import usable_cores
from beamroom.simulation.frames import Frame, simulate
from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings


@dataclass(frozen=True)
class Request:
    scene: AnyScene
    slot: int
    settings: Settings

    def is_answered_by(self, frame: Frame | None) -> bool:
        return frame is not None and self == Request(frame.scene, frame.slot, frame.settings)

    def answer(self) -> Frame:
        """Solve the slot. Any failure becomes an InputError, since the solver may be the user's own."""
        try:
            return simulate(self.scene, self.slot, self.settings, usable_cores())
        except InputError:
            raise
        except Exception as error:
            logging.getLogger(__name__).exception("slot %d failed", self.slot)
            raise InputError(f"The solver failed on slot {self.slot}: {error!r}") from error
