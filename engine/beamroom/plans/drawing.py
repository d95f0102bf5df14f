"""What a drawing holds, once its blocks are expanded and its curves are straightened."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beamroom.common.errors import counted


class Part(NamedTuple):
    """The lines of one layer that are in the same blocks. This is the least that can be taken or left."""

    layer: str
    blocks: tuple[str, ...] = ()  # the outermost first
    is_hidden: bool = False  # its layer is off or frozen, or its block is on a frozen one

    @property
    def name(self) -> str:
        layer = f"layer {self.layer}" if self.layer.isdecimal() else self.layer  # a bare number would read as a count
        return f"{' > '.join(self.blocks)} on {layer}" if self.blocks else layer


@dataclass(frozen=True, eq=False)
class Drawing:
    name: str  # of its file
    parts: Mapping[Part, np.ndarray]  # lines (n, 2, 2) in the drawing's unit, and in the order in which they were drawn
    metres_per_unit: float | None  # as the file states it
    skipped: Mapping[str, int]  # what is not made of lines, such as text, by the word for one

    @property
    def layers(self) -> list[str]:
        return sorted({part.layer for part in self.parts}, key=str.casefold)

    @property
    def blocks(self) -> list[str]:
        return sorted({block for part in self.parts for block in part.blocks}, key=str.casefold)

    @property
    def skipped_in_words(self) -> str:
        return ", ".join(counted(count, noun) for noun, count in self.skipped.items())

    def lines_of(self, parts: Iterable[Part]) -> np.ndarray:
        return np.concatenate([np.empty((0, 2, 2)), *(self.parts[part] for part in parts)])
