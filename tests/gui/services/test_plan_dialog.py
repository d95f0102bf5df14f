"""Importing a floor plan in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from beamroom_gui.services.plan_dialog import PlanDialog
from beamroom_gui.services.plan_parts import MATERIAL, NAME
from drawings import FLAT_EXTENT_M, flat_file


def dropped(user, path):
    user.drop(path, wait=False)
    user.qtbot.waitUntil(lambda: user.window.findChild(PlanDialog) is not None, timeout=60_000)
    return user.window.findChild(PlanDialog)


def answered(user, dialog):
    user.qtbot.waitUntil(lambda: not dialog.verdict.text().endswith("…"), timeout=60_000)
    return dialog.verdict.text()


@pytest.mark.slow
def test_a_dropped_plan_becomes_a_room(user, tmp_path):
    (damaged := tmp_path / "house.DWG").write_bytes(b"AC1032")
    dialog = dropped(user, damaged)
    assert "save it as DXF" in answered(user, dialog) and not dialog.import_button.isEnabled()
    dialog.reject()
    user.qtbot.waitUntil(lambda: user.window.findChild(PlanDialog) is None)
    assert user.session.document.name == "arena"

    dialog = dropped(user, flat_file(tmp_path, None, 100))
    assert "Choose the unit" in answered(user, dialog) and not dialog.import_button.isEnabled()
    dialog.width_m.selectAll()
    QTest.keyClicks(dialog.width_m, "20.6")
    assert answered(user, dialog).startswith("20.60 x 16.60 m")
    user.choose(dialog.unit, "centimetres")
    answered(user, dialog)
    assert [text.toPlainText() for text in dialog.preview.dimensions] == ["10.30 m", "8.30 m"]
    assert float(dialog.width_m.text()) == FLAT_EXTENT_M[0]

    parts = dialog.parts
    walls, furniture = parts.topLevelItem(0), parts.topLevelItem(1)
    assert (walls.checkState(NAME), furniture.checkState(NAME)) == (Qt.Checked, Qt.Unchecked)
    furniture.setCheckState(NAME, Qt.Checked)
    cell = parts.visualRect(parts.indexFromItem(walls, MATERIAL))
    QTest.mouseClick(parts.viewport(), Qt.LeftButton, pos=cell.center())
    user.choose(parts.itemWidget(walls, MATERIAL), "brick")
    answered(user, dialog)
    shown = dialog.imported.scenario
    assert {each.material for each in shown.partitions} == {"brick", "plasterboard"}

    QTest.mouseClick(dialog.import_button, Qt.LeftButton)
    document = user.session.document
    assert (document.scenario, document.modified, document.path) == (shown, True, None)
    assert user.settle().scene.scenario == shown
