"""The decision on one page, as self-contained HTML and as PDF. Both are set from the same words and picture."""

from beamroom.planning.report.saving import claim_report, is_free_for_report, save_report, twin_of
from beamroom.planning.report.words import words_of

__all__ = ["claim_report", "is_free_for_report", "save_report", "twin_of", "words_of"]
