"""Sizes and prices, as people type them."""

import re

from beamroom.common.errors import InputError

_COUNT = re.compile(r"(\d{1,6})(?:[x×]\1)?")
_PRICE = re.compile(r"\d+([.,]\d{1,2})?")


def parse_counts(text: str) -> list[int]:
    """Read a list such as `32, 64` or `32x32 64x64`, which may be empty."""
    counts = []
    for word in re.findall(r"[^\s,;]+", text.lower()):
        match = _COUNT.fullmatch(word)
        if not match:
            raise InputError(f"{text!r} should list whole numbers, such as 32, 64")
        counts.append(int(match[1]))
    return counts


def parse_price(text: str) -> float:
    """Read a price. A comma or a point before three digits may be a decimal mark or a separator, so it is refused."""
    digits = re.sub(r"[\s$€£¥]", "", text)
    if not _PRICE.fullmatch(digits):
        raise InputError(f"{text!r} should be a plain price with no thousands separator, such as 1200 or 99.50")
    return float(digits.replace(",", "."))
