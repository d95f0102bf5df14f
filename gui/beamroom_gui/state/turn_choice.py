"""Which of the slot's turns is on show."""

from PySide6.QtCore import QObject, Signal

from beamroom.plotting.turns import turns_of
from beamroom_gui.state.playback import Playback


class TurnChoice(QObject):
    """One turn, or None for them all. A choice ends with its frame, since the next one's turns are unrelated."""

    changed = Signal()

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self._turn: int | None = None
        playback.frame_changed.connect(self._forget)

    @property
    def turn(self) -> int | None:
        """Counted from 0 among the turns of `Frame.schedule`."""
        return self._turn if self._playback.fitting_frame else None

    @property
    def count(self) -> int:
        frame = self._playback.fitting_frame
        return len(turns_of(frame).share) if frame else 0

    def choose(self, turn: int | None) -> None:
        """Choosing one pauses, so that it stays on show."""
        if turn is not None and self._playback.playing:
            self._playback.set_playing(False)
        self._turn = turn if turn in range(self.count) else None
        self.changed.emit()

    def step(self, turns: int) -> None:
        """Go round the turns, with all of them together between the last and the first."""
        place = self.count if self.turn is None else self.turn
        self.choose((place + turns) % (self.count + 1))

    def _forget(self) -> None:
        self._turn = None
