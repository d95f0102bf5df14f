"""The stretch of the timeline that the plots show."""

from PySide6.QtCore import QObject, Signal

from beamroom_gui.state.playback import Playback

_USUAL_SPAN = 150
_SHORTEST_SPAN = 20


class TimeAxis(QObject):
    """It is `span` slots from `first`, and turns a page at a time, so that it is easy to read and seldom drawn."""

    zoomed = Signal()

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.first = 0
        self.span = _USUAL_SPAN
        self._wanted_span = _USUAL_SPAN  # which a short trace may not fill

    @property
    def slots(self) -> range:
        """The slots in view that the timeline has."""
        return range(self.first, min(self.first + self.span, self._playback.slots))

    def zoom(self, factor: float) -> None:
        self._wanted_span = max(round(self.span * factor), _SHORTEST_SPAN)
        self._centre_on_slot(self._wanted_span)
        self.follow_playback()
        self.zoomed.emit()

    def follow_playback(self) -> None:
        self.span = min(self._wanted_span, max(self._playback.slots, _SHORTEST_SPAN))
        if not self.first <= self._playback.slot < self.first + self.span:
            self._centre_on_slot(self.span)

    def _centre_on_slot(self, span: int) -> None:
        self.first = max(self._playback.slot - span // 2, 0)
