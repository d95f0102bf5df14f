"""A report on one A4 page, filled from the top down. Lengths are fractions of the page, unless they say otherwise."""

import textwrap
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from beamroom.planning.decision import Decision
from beamroom.planning.report.picture import PALE, draw_picture
from beamroom.planning.report.words import FIGURE_COLUMNS, Words
from beamroom.plotting.looks import INK, MUTED

A4_INCHES = (8.27, 11.69)
_PAGE_HEIGHT_PT = 842
_TOP = 0.955
_MARGIN = 0.07
_FOOTER_BOTTOM = 0.03
_FOOTER_PT = 7.5
_LINE_SPACING = 1.35
_LINE_LETTERS_PT = 925  # over the font's size, it is the letters that fit on a line
_MOST_LINES = 5  # of a paragraph
_MOST_BULLETS = 8  # of a list
_LIST_GAP = 0.008
_PICTURE_HEIGHT = 0.215
_PICTURE_GAP = 0.01  # above it and below it

_TABLE_PT = 6.5
_ROW_HEIGHT = 0.019
_HEADER_ROWS = 2.4  # the header's height
_HEADER_LETTERS = 14  # on a line
_CELL_PAD = 0.03
_TEXT_WIDTHS = (2.05, 1.4)  # of the option and its place; these three are relative
_PRICE_WIDTH = 0.75
_FIGURE_WIDTH = 1.45


class _Style(NamedTuple):
    size_pt: float
    gap_after: float  # in font sizes
    colour: str = INK
    weight: str = "normal"
    first_indent: str = ""
    indent: str = ""


_TITLE = _Style(size_pt=11, gap_after=0.6, colour=MUTED)
_HEADLINE = _Style(size_pt=19, gap_after=0.3, weight="bold")
_BODY = _Style(size_pt=10, gap_after=1)
_HEADING = _Style(size_pt=10, gap_after=0.3, weight="bold")
_BULLET = _Style(size_pt=8, gap_after=0.3, first_indent="• ", indent="   ")


class _Page:
    def __init__(self) -> None:
        self.figure = Figure(A4_INCHES)
        self._top = _TOP

    def take(self, height: float) -> float:
        """Take the next band of the page, and return its bottom."""
        self._top -= height
        return self._top

    def write(self, text: str, style: _Style) -> None:
        size = style.size_pt / _PAGE_HEIGHT_PT
        lines = textwrap.wrap(
            text,
            int(_LINE_LETTERS_PT / style.size_pt),
            initial_indent=style.first_indent,
            subsequent_indent=style.indent,
            max_lines=_MOST_LINES,
        )
        for line in lines:
            self.figure.text(
                _MARGIN, self._top, line, size=style.size_pt, va="top", color=style.colour, weight=style.weight
            )
            self.take(_LINE_SPACING * size)
        self.take(style.gap_after * size)

    def add_table(self, table: list[list[str]], chosen: int) -> None:
        """The first row is the header, and `chosen` counts the others from 0."""
        header, *rows = table
        height = _ROW_HEIGHT * (len(rows) + _HEADER_ROWS)
        axes = self.figure.add_axes(
            (_MARGIN, self.take(height), 1 - 2 * _MARGIN, height), frame_on=False, xticks=[], yticks=[]
        )
        widths = list(_TEXT_WIDTHS)
        widths += [_PRICE_WIDTH for _ in header[len(_TEXT_WIDTHS) : -FIGURE_COLUMNS]]
        widths += [_FIGURE_WIDTH for _ in range(FIGURE_COLUMNS)]
        titles = [textwrap.fill(title, _HEADER_LETTERS) for title in header]
        drawn = axes.table([titles, *rows], bbox=Bbox.unit(), colWidths=widths, cellLoc="right")
        drawn.auto_set_font_size(False)
        for (row, column), cell in drawn.get_celld().items():
            cell.visible_edges = "B"
            cell.PAD = _CELL_PAD
            cell.set(edgecolor=PALE, linewidth=0.6, height=_HEADER_ROWS if row == 0 else 1, fontsize=_TABLE_PT)
            alignment = "left" if column < len(_TEXT_WIDTHS) else "right"
            cell.set_text_props(ha=alignment, weight="bold" if row == chosen + 1 else "normal")


def pdf_figure(decision: Decision, words: Words) -> Figure:
    page = _Page()
    page.write(words.title, _TITLE)
    page.write(words.headline, _HEADLINE)
    page.write(words.reason, _BODY)
    page.add_table(words.table, words.chosen)
    page.take(_PICTURE_GAP)
    draw_picture(page.figure, decision, page.take(_PICTURE_HEIGHT), _PICTURE_HEIGHT)
    page.take(_PICTURE_GAP)
    for title, lines in words.lists.items():
        page.write(title, _HEADING)
        for line in lines[:_MOST_BULLETS]:
            page.write(line, _BULLET)
        page.take(_LIST_GAP)
    page.figure.text(_MARGIN, _FOOTER_BOTTOM, words.footer, size=_FOOTER_PT, color=MUTED)
    return page.figure
