"""The background engine: one worker, frozen requests, and the newest wins."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.numeric.warm_up import warm_up
from beamroom.simulation.frames import Frame, compiled_parts, simulate
from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings


@dataclass(frozen=True)
class Request:
    scene: AnyScene
    slot: int
    settings: Settings

    def is_answered_by(self, frame: Frame | None) -> bool:
        return frame is not None and self == Request(frame.scene, frame.slot, frame.settings)


_PATIENCE_S = 10.0  # a solver of the user's own has no checkpoints, and may never return


class Engine:
    """Calls `deliver` on its own thread, with a request and its frame, a failure, or the progress of a long one."""

    def __init__(self, deliver: Callable[[Request, Frame | str | progress.Progress], None]) -> None:
        self._deliver = deliver
        self._waiting: Request | None = None
        self._closed = self._superseded = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="beamroom-engine", daemon=True)
        self._thread.start()

    def submit(self, request: Request | None) -> None:
        """Replace any waiting request, and interrupt a running one. A preview is let finish, so drags never starve."""
        with self._changed:
            self._waiting = request
            self._superseded = True
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(_PATIENCE_S)

    def _next(self) -> Request:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            progress.checkpoint()
            assert self._waiting
            request = self._waiting
            self._waiting = None
            self._superseded = False
        return request

    def _answer(self, request: Request) -> Frame | str:
        try:
            warm_up(*compiled_parts(Settings()))  # every preview needs this, so no newer one interrupts it
            with progress.cancelled_when(lambda: self._superseded):
                warm_up(*compiled_parts(request.settings))
            is_preview = request.settings.effort == "preview"
            with progress.cancelled_when(lambda: self._superseded and not is_preview):
                return simulate(request.scene, request.slot, request.settings)
        except InputError as error:
            return str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("slot %d failed", request.slot)
            return f"The solver failed on slot {request.slot}: {error!r}"

    def _work(self) -> None:
        while not self._closed:
            with suppress(progress.Cancelled), progress.cancelled_when(lambda: self._closed):
                request = self._next()
                with progress.listening(partial(self._deliver, request)):
                    self._deliver(request, self._answer(request))
