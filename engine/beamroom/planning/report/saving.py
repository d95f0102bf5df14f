"""Writing a report as HTML or PDF, and the names that it may take."""

from pathlib import Path

from matplotlib.figure import Figure

from beamroom.common.errors import InputError
from beamroom.common.outputs import REPORT_PAGE, REPORT_PDF, claim, save_figure, save_sealed
from beamroom.io import pages
from beamroom.planning.decision import Decision
from beamroom.planning.report.pdf import pdf_figure
from beamroom.planning.report.picture import draw_picture
from beamroom.planning.report.words import Words, words_of
from beamroom.plotting.figures import inline_svg, styled

_KINDS = {".html": REPORT_PAGE, ".pdf": REPORT_PDF}
_PICTURE_INCHES = (8.27, 2.6)  # in HTML


def _web_page(decision: Decision, words: Words) -> str:
    picture = Figure(_PICTURE_INCHES)
    draw_picture(picture, decision)
    blocks = [
        pages.heading_html(words.headline),
        pages.paragraph_html(words.reason),
        pages.table_html(words.table, words.chosen),
        pages.Html(inline_svg(picture)),
    ]
    for title, lines in words.lists.items():
        blocks += [pages.subheading_html(title), pages.list_html(lines)]
    return pages.page(words.title, blocks, words.footer)


def claim_report(path: Path, force: bool = False) -> None:
    """Refuse, before the work is done, a name that the report could not or may not be written to."""
    if path.suffix.lower() not in _KINDS:
        raise InputError(f"{path}: a report's name should end in .html or .pdf")
    if not path.parent.is_dir():
        raise InputError(f"{path}: cannot write: there is no folder {path.parent}")
    if path.is_dir():
        raise InputError(f"{path}: cannot write: it is a folder")
    claim(path, _KINDS[path.suffix.lower()], force=force)


def twin_of(path: Path) -> Path:
    """The same report's name in the other of HTML and PDF."""
    return path.with_suffix(".pdf" if path.suffix.lower() == ".html" else ".html")


def is_free_for_report(path: Path) -> bool:
    """Whether nothing is there, or only an earlier report."""
    try:
        claim_report(path)
    except InputError:
        return False
    return True


def save_report(decision: Decision, name: str, path: Path, force: bool = False) -> None:
    """Write the report as HTML or PDF, by the ending of `path`."""
    claim_report(path, force)
    words = words_of(decision, name)
    with styled(sans=True):
        if path.suffix.lower() == ".html":
            save_sealed(_web_page(decision, words), path, REPORT_PAGE)
        else:
            save_figure(pdf_figure(decision, words), path, REPORT_PDF, words.title)
