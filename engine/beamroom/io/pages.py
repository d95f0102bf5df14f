"""HTML pages that need no other file. Every text that goes in is escaped."""

from collections.abc import Sequence
from html import escape

_STYLE = """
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
"""


def table_html(rows: Sequence[Sequence[object]], chosen: int | None = None) -> str:
    """The first row is the header, and `chosen` counts the others from 0."""
    lines = ["<tr>" + "".join(f"<th>{escape(str(cell))}</th>" for cell in rows[0]) + "</tr>"]
    for number, row in enumerate(rows[1:]):
        cells = "".join(f"<td>{escape(str(cell))}</td>" for cell in row)
        lines.append(f"<tr{' class=chosen' * (number == chosen)}>{cells}</tr>")
    return f"<table>{''.join(lines)}</table>"


def page(title: str, body_html: str, footer: str) -> str:
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    body = f"<h1>{escape(title)}</h1>\n{body_html}\n<footer>{escape(footer)}</footer>"
    return f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head>\n<body>{body}</body></html>\n'
