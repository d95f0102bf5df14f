"""The open scene, its file, and its undo stack."""

from pathlib import Path
from typing import NamedTuple

from beamroom.common.errors import InputError
from beamroom.plotting.sketch import as_drawn
from beamroom.scenario import Scenario, edited, load_scenario
from beamroom.simulation.scene import AnyScene

_UNDO_DEPTH = 500


class Step(NamedTuple):
    label: str
    scene: AnyScene


class Document:
    def __init__(self, scene: AnyScene, source: str) -> None:
        """`source` is a file or a built-in name. Only a scenario file is saved to again without asking."""
        self.scene = scene
        self.name = Path(source).name
        self.path = Path(source).resolve() if Path(source).suffix.lower() == ".toml" else None
        self.past: list[Step] = []
        self.future: list[Step] = []
        self.last_saved = scene  # or as it was opened
        self._saved: Scenario | None = as_drawn(scene).scenario

    @property
    def modified(self) -> bool:
        return as_drawn(self.scene).scenario != self._saved

    def mark_unsaved(self) -> None:
        self.path = self._saved = None

    def saved_as(self, path: Path) -> None:
        self.path = path
        self.name = path.name
        self.last_saved, self._saved = self.scene, as_drawn(self.scene).scenario

    @property
    def changed_outside(self) -> bool:
        """Whether the file no longer says what it did when it was last opened or saved. A save keeps its comments."""
        if self.path is None or self._saved is None or not self.path.exists():
            return False
        try:
            on_disk = load_scenario(self.path)
        except InputError:
            return True
        if on_disk.audience.video is None:  # opening it chose the first
            on_disk = edited(on_disk, {"audience.video": self._saved.audience.video})
        return on_disk != self._saved

    def commit(self, label: str, before: AnyScene) -> None:
        """Record the way from `before` to the present scene as one step."""
        if before != self.scene:
            self.past = [*self.past[1 - _UNDO_DEPTH :], Step(label, before)]
            self.future = []

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def _step(self, source: list[Step], target: list[Step]) -> None:
        if source:
            label, scene = source.pop()
            target.append(Step(label, self.scene))
            self.scene = scene
