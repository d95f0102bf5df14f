"""The nodes where they stand, joined to their heads, with what each one caches."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from beamroom.papers.studies.edge_caching.settings import BITRATES_MBPS
from beamroom.papers.studies.edge_caching.stream import Served, Stream
from beamroom_gui.tools.studies.plan import Drawing, around, fill, link, write
from beamroom_gui.widgets.controls import LEFT, RIGHT
from beamroom_gui.widgets.theme import blend, ink_on

_CARD_SHARE = 0.78  # of the space that a node would have in a grid
_WIDE_CARD_PX = 105
_CELL_SHARE = 0.92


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
        rows = math.ceil(len(region.places) / columns)
        size = _CARD_SHARE * self.width() / columns, _CARD_SHARE * self.height() / rows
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
            name = f"Node {node + 1}" if card.width() > _WIDE_CARD_PX else str(node + 1)
            write(painter, title, name, theme.text, LEFT)
            if node in heads and stream.rules.sharing:
                write(painter, title, "head", theme.warning, RIGHT)
            self._draw_cache(painter, stream, node, card.adjusted(5, title.height() + 3, -5, -5))

    def _draw_cache(self, painter: QPainter, stream: Stream, node: int, box: QRectF) -> None:
        """Draw a cell for each chunk, coloured and numbered by its video, and one for each that would still fit."""
        held = sorted(stream.caches_of[node].held[node])
        theme = self.theme
        free = stream.region.cache_chunks[node] - sum(BITRATES_MBPS[level] for _, level in held) / BITRATES_MBPS[-1]
        cells = len(held) + int(free)
        across = max(range(1, cells + 1), key=lambda n: min(box.width() / n, box.height() / math.ceil(cells / n)))
        width = box.width() / across
        height = box.height() / math.ceil(cells / across)
        for number in range(cells):
            line, column = divmod(number, across)
            cell = QRectF(
                box.left() + column * width, box.top() + line * height, _CELL_SHARE * width, _CELL_SHARE * height
            )
            if number >= len(held):
                fill(painter, cell, theme.border, 2)
                continue
            video = held[number][0] // stream.system.chunks
            is_second_round = video // len(theme.users) % 2 == 1  # of the colours
            colour = blend(theme.user(video), "#ffffff", 0.65 if is_second_round else 0.2)
            fill(painter, cell, colour, 2)
            if min(width, height) >= painter.fontMetrics().height():
                write(painter, cell, str(video + 1), ink_on(colour.name()))
