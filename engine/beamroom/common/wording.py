"""Small pieces of English."""

from collections.abc import Sequence


def listed(parts: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


STORED = " (stored)"  # ends the name of a solver or a predictor that is known only from a file's results


def mcs_text(mcs: int) -> str:
    """An MCS's number, or a dash for a user who is sent nothing."""
    return "–" if mcs < 0 else str(mcs)
