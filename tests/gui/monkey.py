"""Random use of the real window. Whatever it shows as current is held against a fresh solve."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox

import beamroom
from beamroom.scenario import built_in_names
from beamroom.scenario.items import items
from beamroom.scenario.parts import Part, count_of, segment_of
from beamroom.simulation.frames import simulate
from beamroom.simulation.viewing import frame_symptoms
from beamroom_gui.widgets.controls import Choice
from beamroom_gui.widgets.form import NumberBox

ROOT = Path(__file__).parents[2]
KEYS = [
    Qt.Key_Left,
    Qt.Key_Right,
    Qt.Key_Up,
    Qt.Key_Down,
    Qt.Key_Escape,
    Qt.Key_Space,
    Qt.Key_Tab,
    Qt.Key_Delete,
    Qt.Key_Period,
    Qt.Key_Plus,
    Qt.Key_BracketRight,
    Qt.Key_Backspace,
    Qt.Key_Return,
]
TYPED = ["0", "-1", "1", "2", "3", "0,5", "1e9", "1e-9", "nan", "abc", ""]
TOOLS = ["partitions"] * 3 + ["outline", "corner", "door", "window", "scale", "slide"]
# They take seconds or minutes, so the monkey mostly cuts them short.
LONG = {"place_irs", "place_station", "export_replay", "export_headset", "thorough"}
WINDOWS = {"survey", "decide", "compare", "train", "powered-irs", "edge-caching", "digital-twin"}


class Monkey:
    def __init__(self, user, seed, folder, dataset, monkeypatch):
        self.user = user
        self.window = user.window
        self.session = user.session
        self.random = random.Random(seed)
        self.folder = folder
        self.log = []
        self.checked = 0
        beamroom.run("same-gaze", 5, out=folder / "run.h5")
        beamroom.export(folder / "run.h5", folder / "channels.npz")
        (folder / "cut.h5").write_bytes((folder / "run.h5").read_bytes()[:3000])
        (folder / "bad.toml").write_text("radio.powr_dbm = 3\n")
        Image.radial_gradient("L").save(folder / "plan.png")
        Image.radial_gradient("L").save(folder / "plan.pdf")
        shutil.copy(ROOT / "examples" / "zero_forcing.py", folder)
        self.fixed = [dataset, ROOT / "tests/fixtures/snapshot-1.h5", folder / "missing.toml"]
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(self._any_file()), ""))
        monkeypatch.setattr(
            QFileDialog, "getExistingDirectory", lambda *_, **__: self.random.choice([str(dataset), ""])
        )
        monkeypatch.setattr(QFileDialog, "getSaveFileName", self._save_as)
        self._answering = QTimer(self.window, interval=20)
        self._answering.timeout.connect(self._answer_dialog)
        self._answering.start()
        self.actions = {
            self.drag: 16,
            self.drag_a_wall: 8,
            self.draw: 8,
            self.trace: 1,
            self.change_stations: 4,
            self.type_a_number: 14,
            self.command: 20,
            self.undo_or_redo: 10,
            self.seek: 8,
            self.key: 10,
            self.choose: 10,
            self.open: 3,
            self.click: 8,
            self.switch_tab: 4,
            self.resize: 1,
            self.check_the_numbers: 8,
        }

    def _any_file(self):
        return self.random.choice([*self.fixed, *sorted(p for p in self.folder.iterdir() if p.name[0] != ".")])

    def _save_as(self, _parent, _title, _suggestion, kinds, **_):
        kind = self.random.choice(kinds.split(";;"))
        return str(self.folder / f"saved{kind[kind.rindex('*') + 1 : -1]}"), kind

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            self.random.choice(dialog.buttons()).click()
        elif dialog:
            dialog.reject()

    def _somewhere_in(self, widget):
        return np.array([self.random.uniform(0, widget.width() - 1), self.random.uniform(0, widget.height() - 1)])

    def _visible(self, kind):
        return [each for each in self.window.findChildren(kind) if each.isVisible() and each.isEnabled()]

    def drag(self):
        room = self.window.room
        item = self.random.choice(items(self.session.document.scenario))
        start = room.pixel_of(item).clip(0, (room.canvas.width() - 1, room.canvas.height() - 1))
        self.user.drag(room.canvas, start, self._somewhere_in(room.canvas), release=False)
        self._perhaps_interrupt(0.25)  # with the button still down
        self.user.release()
        return item

    def _any_part(self):
        geometry = self.session.document.scenario.geometry
        kinds = [kind for kind in ("walls", "partitions", "openings", "corners") if count_of(geometry, kind)]
        return Part(kind := self.random.choice(kinds), self.random.randrange(count_of(geometry, kind)))

    def _pixel_on(self, part):
        canvas = self.window.room.canvas
        place = segment_of(self.session.document.scenario.geometry, part).mean(0)
        return self.user.floor_pixel(*place).clip(0, (canvas.width() - 1, canvas.height() - 1))

    def _take_up(self, tool):
        self.window.menus.actions[tool].trigger()
        self.window.redraw()
        self.user.qtbot.wait(1)  # for the strip of tools to take its place
        self.window.redraw()

    def _perhaps_interrupt(self, chance):
        if self.random.random() < chance:
            self.random.choice([self.key, self.undo_or_redo, self.command, self.open])()

    def drag_a_wall(self):
        self._take_up("select")
        canvas = self.window.room.canvas
        start = self._pixel_on(part := self._any_part())
        if self.random.random() < 0.2:
            self.user.double_click(canvas, start)
            return part, "twice"
        self.user.drag(canvas, start, start + 0.3 * (self._somewhere_in(canvas) - start), release=False)
        self._perhaps_interrupt(0.25)
        self.user.release()
        return part

    def draw(self):
        self._take_up(tool := self.random.choice(TOOLS))
        canvas = self.window.room.canvas
        for _ in range(self.random.randint(1, 4)):
            on_a_wall = self._pixel_on(self._any_part())
            self.user.click(canvas, on_a_wall if self.random.random() < 0.6 else self._somewhere_in(canvas))
            if self.random.random() < 0.25:
                self.user.type(self.random.choice(["2", "3,5", "40", "1e9", "0"]))
                self.user.key(Qt.Key_Return)
            self._perhaps_interrupt(0.1)
        self.user.key(self.random.choice([Qt.Key_Return, Qt.Key_Escape, Qt.Key_Backspace]))
        if self.random.random() < 0.8:
            self._take_up("select")
        return tool

    def trace(self):
        self.window.backdrops.open(self.folder / self.random.choice(["plan.png", "plan.pdf", "cut.h5"]))

    def change_stations(self):
        """Add one, or tick or clear an item's channel or station."""
        if self.random.random() < 0.4:
            self.window.menus.actions["add_station"].trigger()
            return "added"
        self.session.selection.select(item := self.random.choice(items(self.session.document.scenario)))
        self.window.redraw()
        for key, switch in self.window.inspector.form.switches.items():
            if key in ("channel", "station") and switch.isVisible():
                switch.click()
        return item

    def type_a_number(self):
        scenario = self.session.document.scenario
        sections = [name for name in ("room", "radio", "video", "audience", "backdrop") if getattr(scenario, name)]
        parts = [self._any_part() for _ in range(4)]
        self.session.selection.select(self.random.choice([*items(scenario), *sections, *parts]))
        self.window.redraw()
        if boxes := self._visible(NumberBox):
            box = self.random.choice(boxes)
            near = f"{box.value() * self.random.choice([0.5, 1.5]) + self.random.choice([0, 1]):.0f}"
            self.user.enter(box, text := self.random.choice([near, near, self.random.choice(TYPED)]))
            return self.session.selection.subject, box.accessibleName(), text
        return None

    def command(self):
        name = self.random.choice([name for name in self.window.menus.actions if name != "quit"])
        if name not in LONG | WINDOWS or self.random.random() < 0.3:
            self.window.menus.actions[name].trigger()
        return name

    def undo_or_redo(self):
        self.window.menus.actions[name := self.random.choice(["undo", "undo", "redo"])].trigger()
        return name

    def seek(self):
        bar = self.window.transport.seek_bar
        self.user.click(bar, self._somewhere_in(bar))

    def key(self):
        self.window.room.setFocus()
        self.user.key(key := self.random.choice(KEYS))
        return key

    def choose(self):
        box = self.random.choice(self._visible(Choice) or [self.window.map_choice])
        if box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            box.activated.emit(box.currentIndex())
        return box.toolTip()[:30], box.currentText()

    def open(self):
        if self.random.random() < 0.6:
            self.window.files.open(source := self.random.choice(built_in_names()))
        else:
            self.user.drop(source := self._any_file(), wait=False)
        return source

    def click(self):
        window = self.window
        widget = self.random.choice([window.tiles, window.tabs, window.users, window.turns, window.room.canvas])
        if widget.isVisible():
            self.user.drag(widget, spot := self._somewhere_in(widget), self.random.choice([spot, spot * 0.7]))
        return type(widget).__name__

    def switch_tab(self):
        self.window.tabs.setCurrentIndex(self.random.randrange(self.window.tabs.count()))

    def resize(self):
        self.window.showNormal()
        self.window.resize(self.random.randint(900, 1366), self.random.randint(560, 768))

    def check_the_numbers(self):
        """Once the window is at rest, its figures and a point of its curves are what a fresh solve gives."""
        session, window = self.session, self.window
        self.user.qtbot.waitUntil(lambda: not window.file_work.busy, timeout=60_000)
        session.playback.set_playing(False)
        window.room.drafting.choose("select")  # a chain of walls is a gesture, and nothing is recorded during one
        if session.solving.settings.solver == "ao-sdr" or session.solving.settings.device == "cuda":
            session.solving.change_settings(solver="fast", device="auto")
        self.user.qtbot.waitUntil(lambda: not session.solving.busy, timeout=120_000)
        window.redraw()
        if not session.solving.settled:  # the solver refused, and the window must say so
            assert self._marked_as_not_current()
        elif (
            session.solving.solver.is_quick and session.document.has_room and not session.document.name.endswith(".h5")
        ):
            fresh = np.flatnonzero(session.playback.history.fresh).tolist()
            for slot in {session.playback.slot, *self.random.sample(fresh, min(len(fresh), 1))}:
                frame = simulate(session.document.scene, slot, session.solving.settings)
                utility, log = frame.metrics.utility, window.glitch_scan.log
                assert not log.seen[slot] or (log.symptoms[:, slot] == frame_symptoms(frame)).all()
                assert session.playback.history.curves["utility"][slot] == pytest.approx(utility), (
                    slot,
                    utility,
                    session.document.in_gesture,
                    session.document.name,
                    session.solving.settings,
                    session.playback.history.curves["utility"][slot],
                )
                assert (
                    slot != session.playback.slot or window.status.figures["utility"].text == f"Utility {utility:.1f}"
                )
            self.checked += 1

    def _marked_as_not_current(self):
        return self.window.status.words.text.startswith(("Out of date", "Preview", "Starting", "No answer"))

    def _tidy_up(self):
        """Other windows would take the keys."""
        for other in [*self.window.findChildren(QDialog), *self.window.tools.windows.values()]:
            if other.isVisible() and self.random.random() < 0.3:
                other.close()
        if popup := QApplication.activePopupWidget():
            popup.close()
        self.window.activateWindow()

    def run(self, count, before_each):
        """`before_each` is given the name of each action."""
        session = self.session
        for _ in range(count):
            [action] = self.random.choices(list(self.actions), list(self.actions.values()))
            self.log.append(action.__name__)
            before_each(action.__name__)
            self.log[-1] += f" {action()}"
            self.user.qtbot.wait(self.random.choice([1, 1, 10, 40]))
            self._tidy_up()
            self.window.redraw()
            frame = session.playback.frame
            current = frame and (frame.scene, frame.slot, frame.settings) == (
                session.document.scene,
                session.playback.slot,
                session.solving.settings,
            )
            assert current or self._marked_as_not_current()
