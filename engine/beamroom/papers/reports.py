"""What `beamroom.reproduce` returns, and `beamroom reproduce --json` prints."""

from typing import TypedDict


class PaperClaim(TypedDict):
    """A number in the main paper, beside our mean and its 95% interval."""

    where: str
    claim: str
    published: float
    mean: float | None
    low: float | None
    high: float | None


class StudyClaim(TypedDict):
    """A statement in a companion study's paper, and whether our figures bear it out."""

    study: str
    where: str
    claim: str
    holds: bool
    found: str


class Reproduction(TypedDict):
    folder: str
    parts: list[str]
    audience: str | None  # of the main paper's figures, if any were made
    claims: list[PaperClaim]
    study_claims: list[StudyClaim]
