from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from beamroom_gui.widgets.controls import Choice


def test_a_choice_gives_the_value_behind_its_label_and_only_when_a_person_picks(qtbot):
    picked = []
    choice = Choice({"slow": 0.5, "as it comes": None, "fast": 2.0}, picked.append)
    qtbot.addWidget(choice)
    choice.value = 2.0
    assert choice.currentText() == "fast"
    assert picked == []
    QTest.keyClick(choice, Qt.Key_Up)
    QTest.keyClick(choice, Qt.Key_Up)
    assert picked == [None, 0.5]
