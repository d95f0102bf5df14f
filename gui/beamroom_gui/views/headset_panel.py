"""What the chosen user sees now, with a caption under each view."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from beamroom.plotting.headset.rendering import ILLUSTRATION, size_within
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.headset import Headset, Pane
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import CENTRE, LEFT, smaller
from beamroom_gui.widgets.theme import DARK, Theme

_MARGIN_PX = 8
_GAP_PX = 4
_LINES = 3  # of text: a title, a caption and the label
_TALLEST = 0.62  # a view's height over the panel's width, which leaves room for the users' table
_NARROWEST_PX = 260
_NARROWEST_PAIR_PX = 440
_SHORTEST_PX = 150
_MOST_PX = 1280  # along a view's side; a larger one is scaled up
_TIP = (
    "What the selected user sees. A tile is blank if it was lost or not sent, and more blurred the lower its bitrate.\n"
    "Pin a scene as A to set two side by side."
)


class HeadsetPanel(QWidget):
    def __init__(self, session: Session, headset: Headset) -> None:
        super().__init__()
        self._document = session.document
        self._headset = headset
        self.theme = DARK
        self._is_new = Changes()
        self.setFont(smaller(self.font(), 0.82))
        self.setAccessibleName("Headset view")
        self.setToolTip(_TIP)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.hide()
        headset.drawn.connect(self._show_drawn)

    @property
    def _line_px(self) -> int:
        return self.fontMetrics().height() + 1

    def _pane_width(self, width: int, panes: int) -> int:
        return max((width - 2 * _MARGIN_PX - (panes - 1) * _GAP_PX) // panes, 1)

    @property
    def _view_height(self) -> int:
        return max(self.height() - _LINES * self._line_px - _GAP_PX, 1)

    def heightForWidth(self, width: int) -> int:
        pane_width = self._pane_width(width, 1 + self._headset.is_paired)
        _, height = size_within(self._document.scenario.video, pane_width, _TALLEST * width)
        return height + _LINES * self._line_px + _GAP_PX

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        headset = self._headset
        if not headset.is_shown:
            return
        if self._is_new("shape", headset.is_paired, self._document.scenario.video.view_deg):
            self.setMinimumSize(_NARROWEST_PAIR_PX if headset.is_paired else _NARROWEST_PX, _SHORTEST_PX)
            self.updateGeometry()
        box = self._pane_width(self.width(), 1 + headset.is_paired), self._view_height
        width, height = (min(round(side * self.devicePixelRatioF()), _MOST_PX) for side in box)
        headset.keep_up((width, height))

    def _show_drawn(self) -> None:
        self.update()
        self.redraw()  # for whatever changed meanwhile

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        panes = self._headset.panes
        inner = QRectF(self.rect()).adjusted(_MARGIN_PX, 0, -_MARGIN_PX, -_GAP_PX)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if not panes:
                painter.setPen(self.theme.muted)
                painter.drawText(
                    inner, CENTRE | Qt.TextFlag.TextWordWrap, self._headset.problem or "Nothing is solved yet."
                )
                return
            width = self._pane_width(self.width(), len(panes))
            for number, pane in enumerate(panes):
                left = _MARGIN_PX + number * (width + _GAP_PX)
                self._paint_pane(painter, QRectF(left, self._line_px, width, self._view_height), pane)
            self._write(painter, inner, inner.bottom() - self._line_px, ILLUSTRATION, self.theme.muted)

    def _paint_pane(self, painter: QPainter, box: QRectF, pane: Pane) -> None:
        self._write(painter, box, 0, pane.title, self.theme.text)
        if pane.view is None:
            painter.fillRect(box, self.theme.field)
            painter.drawText(box, CENTRE, "No such user")
            return
        pixels, caption = pane.view
        height, width, _ = pixels.shape
        image = QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888)
        size = image.size().scaled(box.size().toSize(), Qt.AspectRatioMode.KeepAspectRatio)
        painter.drawImage(QRectF(box.topLeft(), size), image)
        ink = self.theme.danger if caption.is_trouble else self.theme.text
        self._write(painter, box, box.top() + size.height(), caption.words, ink)

    def _write(self, painter: QPainter, column: QRectF, top: float, words: str, colour: str) -> None:
        fitted = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, round(column.width()))
        painter.setPen(colour)
        painter.drawText(QRectF(column.left(), top, column.width(), self._line_px), LEFT, fitted)
