"""The schemes: which streams a turn may hold."""

from dataclasses import dataclass
from typing import Literal

Scheme = Literal["rs", "noum", "unicast", "tdma", "multicast"]


@dataclass(frozen=True)
class SchemeRules:
    name: Scheme
    has_common: bool
    most_private: int | None = None  # beams in a turn; None is any number
    shares_only_with_all: bool = False  # a common bit counts for one user, unless all who are served request its tile
    contains: tuple[Scheme, ...] = ()  # the next narrower schemes, whose every solution is one of this scheme's


SCHEMES: dict[str, SchemeRules] = {
    scheme.name: scheme
    for scheme in (
        SchemeRules("rs", has_common=True, contains=("noum", "multicast")),
        SchemeRules("noum", has_common=True, shares_only_with_all=True, contains=("unicast",)),
        SchemeRules("unicast", has_common=False, contains=("tdma",)),
        SchemeRules("tdma", has_common=False, most_private=1),
        SchemeRules("multicast", has_common=True, most_private=0),
    )
}
SCHEME_OF_PRODUCTS: Scheme = "unicast"


def default_scheme(standard: object | None) -> Scheme:
    """Rate splitting for the ideal radio, and under a standard that which its products use."""
    return "rs" if standard is None else SCHEME_OF_PRODUCTS
