"""HTML pages that need no other file: one template, and the blocks that fill it. All text that goes in is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from string import Template
from typing import NewType

Html = NewType("Html", str)  # markup, in which any text is already escaped

_PAGE = Template("""\
<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>$title</title>
<style>
body { font: 14px/1.45 system-ui, sans-serif; color: #1c2330; background: white; }
body { max-width: 900px; margin: 24px auto; padding: 0 16px; }
h1 { font-size: 1.1em; font-weight: normal; color: #5c6779; margin: 0; overflow-wrap: anywhere; }
h2 { font-size: 1.9em; margin: 0.1em 0; } h3 { font-size: 1.05em; margin: 0.9em 0 0.2em; }
table { border-collapse: collapse; width: 100%; font-size: 0.9em; margin: 1em 0; }
th, td { padding: 3px 6px; text-align: right; border-bottom: 1px solid #d0d6e0; }
td { white-space: nowrap; } th { font-weight: normal; color: #5c6779; vertical-align: bottom; }
th:first-child, td:first-child { text-align: left; } .chosen { font-weight: bold; background: #e8f0fd; }
svg, img { display: block; max-width: 100%; height: auto; margin: auto; } pre { white-space: pre-wrap; }
ul { margin: 0; padding-left: 1.2em; font-size: 0.9em; } footer { margin-top: 1.2em; color: #5c6779; font-size: 0.8em; }
@page { size: A4; margin: 14mm; } @media print { body { font-size: 10.5px; margin: 0; } }
</style></head>
<body><h1>$title</h1>
$blocks
<footer>$footer</footer></body></html>
""")
_ELEMENT = Template("<$tag$attributes>$content</$tag>")


def _around(tag: str, children: Iterable[Html], attributes: str = "") -> Html:
    return Html(_ELEMENT.substitute(tag=tag, attributes=attributes, content="".join(children)))


def _of_text(tag: str, text: object) -> Html:
    return _around(tag, [Html(escape(str(text)))])


def heading_html(text: str) -> Html:
    return _of_text("h2", text)


def subheading_html(text: str) -> Html:
    return _of_text("h3", text)


def paragraph_html(text: str) -> Html:
    return _of_text("p", text)


def list_html(lines: Iterable[str]) -> Html:
    return _around("ul", (_of_text("li", line) for line in lines))


def folded_html(title: str, text: str) -> Html:
    """Text that keeps its lines, and is hidden until its title is clicked."""
    return _around("details", [_of_text("summary", title), _of_text("pre", text)])


def table_html(rows: Sequence[Sequence[object]], chosen: int | None = None) -> Html:
    """A table whose first row is the header. `chosen` highlights one of the others, which count from 0."""
    header, *body = rows
    lines = [_around("tr", (_of_text("th", cell) for cell in header))]
    for number, row in enumerate(body):
        attributes = " class=chosen" if number == chosen else ""
        lines.append(_around("tr", (_of_text("td", cell) for cell in row), attributes))
    return _around("table", lines)


def page(title: str, blocks: Iterable[Html], footer: str) -> str:
    """A whole page. The blocks come from the functions above, and from `plotting.figures.inline_svg`."""
    return _PAGE.substitute(title=escape(title), blocks="".join(blocks), footer=escape(footer))
