"""Opening and saving the document. Whatever fails leaves the open scene as it was."""

import pkgutil
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from beamroom.common.errors import InputError
from beamroom.io.foreign import is_foreign
from beamroom.io.layout import is_hdf5
from beamroom.io.replay import open_result
from beamroom.io.sources import open_scene
from beamroom.plans import is_cad_drawing
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting.camera import Camera
from beamroom.scenario import built_in_names, save_scenario
from beamroom.simulation.scene import AnyScene, Scene, with_room
from beamroom_gui.services.dialogs import Answer, Button, Dialogs, Role
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.services.recent import RecentFiles
from beamroom_gui.state.session import Opening, Session

if TYPE_CHECKING:
    from beamroom_gui.services.plan_dialog import PlanDialog

_RELOAD = Answer("Reload", Role.AcceptRole)
_SAVE_AS = Answer("Save as…", Role.AcceptRole)
_OVERWRITE = Answer("Overwrite", Role.DestructiveRole)


def is_document(path: Path) -> bool:
    """Whether the file is a scenario, a floor plan, a snapshot or the user's own channels."""
    return path.suffix.lower() == ".toml" or is_cad_drawing(path) or is_hdf5(path) or is_foreign(path)


def _read(source: str) -> Opening:
    if is_hdf5(source) or is_foreign(source):
        return open_result(source)
    return open_scene(source)


class Files:
    def __init__(
        self, session: Session, camera: Camera, dialogs: Dialogs, file_work: FileWork, recent: RecentFiles
    ) -> None:
        self._session = session
        self._document = session.document
        self._camera = camera
        self._dialogs = dialogs
        self._file_work = file_work
        self._recent = recent

    def may_discard(self) -> bool:
        """Offer to save unsaved edits. False means stay."""
        if not self._document.modified:
            return True
        answer = self._dialogs.ask_to_save(self._document.name)
        if answer == Button.Save:
            return self.save()
        return answer == Button.Discard

    def choose_and_open(self) -> None:
        filters = (
            "Scenarios, floor plans, snapshots and channels (*.toml *.dxf *.DXF *.h5 *.hdf5 *.mat *.npz);;All files (*)"
        )
        if path := self._dialogs.choose_file("Open", filters):
            self.open(str(path))

    def open(self, source: str) -> None:
        """Open a built-in name, a scenario, a snapshot or a floor plan."""
        if is_cad_drawing(source):
            self.import_plan(Path(source))
            return
        doing = f"Opening {Path(source).name}…"
        self._file_work.submit_aloud(doing, partial(_read, source), partial(self._replace_document, source))

    def choose_and_import(self) -> None:
        if path := self._dialogs.choose_file("Import a floor plan", "DXF drawings (*.dxf *.DXF);;All files (*)"):
            self.import_plan(path)

    def import_plan(self, path: Path) -> None:
        """Ask what to take from a drawing, and open the room as a new scenario that is not yet saved."""

        def ask(dialog_class: type[PlanDialog]) -> None:
            dialog = dialog_class(self._dialogs.parent, path, self._file_work, self.may_discard)
            dialog.chosen.connect(lambda scenario: self.open_unsaved(Scene(scenario), path.name))
            dialog.open()

        load = partial(pkgutil.resolve_name, f"{__package__}.plan_dialog:PlanDialog")  # on first use, being slow
        self._file_work.submit_aloud(f"Opening {path.name}…", load, ask)

    def _replace_document(self, source: str, opening: Opening) -> None:
        document = self._document
        was_modified = document.modified
        if not self.may_discard():
            return
        is_saved_over = was_modified and not document.modified and document.path == Path(source).resolve()
        if is_saved_over:
            self.open(source)
            return
        self._show(opening, source)
        if source not in built_in_names():
            self._recent.remember(Path(source))

    def open_unsaved(self, scene: AnyScene, name: str) -> None:
        self._show(scene, name)
        self._document.mark_unsaved()

    def _show(self, opening: Opening, source: str) -> None:
        self._camera.reset()
        if isinstance(opening, Snapshot):
            self._session.playback.stop()
            if opening.camera is not None:
                self._camera.restore(opening.camera)
        self._session.open(opening, source)

    def reload(self) -> None:
        document = self._document
        opening = document.openings

        def use(scene: AnyScene) -> None:
            if document.openings == opening and document.path:
                self._session.reload(scene, document.path)

        if path := document.path:
            self._file_work.submit_aloud(f"Reloading {path.name}…", partial(open_scene, path), use)

    def notice_outside_change(self) -> None:
        if self._document.changed_outside:
            name = self._document.name
            self._session.notices.inform(f"{name} has been changed outside Beamroom. File ▸ Reload takes that in.")

    def save(self) -> bool:
        """Save to the document's own file, and return whether the scene is now on disk."""
        document = self._document
        if not document.changed_outside:
            return self.save_as(document.path)
        question = f"{document.name} has been changed outside Beamroom. Saving over it would lose those changes."
        answer = self._dialogs.ask("The file has changed", question, _RELOAD, _SAVE_AS, _OVERWRITE)
        if answer is _SAVE_AS:
            return self.save_as()
        if answer is _OVERWRITE:
            return self.save_as(document.path)
        if answer is _RELOAD:
            self.reload()
        return False

    def save_as(self, path: Path | None = None) -> bool:
        document = self._document
        notices = self._session.notices
        path = path or self._dialogs.choose_target("Save scenario", {".toml": "Scenario"}, document.stem)
        if path is None:
            return False
        try:
            save_scenario(with_room(document.scene).scenario, path, force=True)  # the user has been asked
        except InputError as error:
            notices.complain(error)
            return False
        document.saved_as(path.resolve())
        traces = document.scenario.audience.traces
        if traces and not Path(traces).exists():
            notices.complain(f"Saved, but it opens only where {traces} exists. A snapshot carries its traces with it.")
        self._recent.remember(path)
        return True
