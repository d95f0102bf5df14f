"""The nodes where they stand, joined to their heads, with what each one caches."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from beamroom.papers.studies.edge_caching.settings import BITRATES_MBPS
from beamroom.papers.studies.edge_caching.stream import Served, Stream
from beamroom_gui.tools.studies.plan import Drawing, around, fill, link, write
from beamroom_gui.widgets.controls import LEFT, RIGHT
from beamroom_gui.widgets.theme import ON_USER, blend


class ClusterView(Drawing):
    def __init__(self) -> None:
        super().__init__()
        self.stream: Stream | None = None
        self.last: Served | None = None

    def draw(self, painter: QPainter) -> None:
        if not (stream := self.stream):
            return
        theme = self.theme
        region = stream.region
        last = self.last
        columns = math.ceil(len(region.places) ** 0.5)
        size = 0.78 * self.width() / columns, 0.78 * self.height() / math.ceil(len(region.places) / columns)
        centres = [QPointF(x * self.width(), y * self.height()) for x, y in region.places.tolist()]
        heads = region.heads
        several = len(region.members) > 1
        colours = [theme.user(n) if several and stream.rules.sharing else theme.muted for n in region.cluster]
        for node, cluster in enumerate(region.cluster):
            link(painter, centres[node], centres[heads[cluster]], colours[node])
        if last and last.source is not None:
            link(painter, centres[last.source], centres[last.node], theme.accent, 4)
        for node, centre in enumerate(centres):
            card = around(centre, *size)
            asking = last is not None and last.node == node
            fill(painter, card, theme.field, 6, theme.accent if asking else colours[node])
            title = QRectF(card.left() + 6, card.top() + 2, card.width() - 12, painter.fontMetrics().height() + 2)
            write(painter, title, f"{'Node ' * (card.width() > 105)}{node + 1}", theme.text, LEFT)
            if node in heads and stream.rules.sharing:
                write(painter, title, "head", theme.warning, RIGHT)
            self._draw_cache(painter, stream, node, card.adjusted(5, title.height() + 3, -5, -5))

    def _draw_cache(self, painter: QPainter, stream: Stream, node: int, box: QRectF) -> None:
        """A cell for each chunk, coloured and numbered by its video, and one for each that there is room for."""
        held = sorted(stream.caches_of[node].held[node])
        theme = self.theme
        free = stream.region.cache_chunks[node] - sum(BITRATES_MBPS[level] for _, level in held) / BITRATES_MBPS[-1]
        cells = len(held) + int(free)
        across = max(range(1, cells + 1), key=lambda n: min(box.width() / n, box.height() / math.ceil(cells / n)))
        width = box.width() / across
        height = box.height() / math.ceil(cells / across)
        for number in range(cells):
            line, column = divmod(number, across)
            cell = QRectF(box.left() + column * width, box.top() + line * height, 0.92 * width, 0.92 * height)
            if number >= len(held):
                fill(painter, cell, theme.border, 2)
                continue
            video = held[number][0] // stream.system.chunks
            fill(painter, cell, blend(theme.user(video), "#ffffff", 0.2 + 0.45 * (video // len(theme.users) % 2)), 2)
            if min(width, height) >= painter.fontMetrics().height():
                write(painter, cell, str(video + 1), ON_USER)
