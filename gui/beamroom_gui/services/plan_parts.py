"""A drawing's layers and their blocks, each to be ticked and given a material."""

from collections import defaultdict

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from beamroom.plans.choosing import MATERIALS, Chosen
from beamroom.plans.drawing import Drawing, Part
from beamroom.plans.names import material_in
from beamroom_gui.widgets.controls import Choice, plain_tip

NAME, LINES, MATERIAL = range(3)
BY_THICKNESS = "by thickness"
_MOST_UNFOLDED = 12  # blocks of a layer
_ARROW = " ▾"
_TICKED, _CLEAR = Qt.CheckState.Checked, Qt.CheckState.Unchecked
# On the theme's transparent trees Qt paints the boxes black, and in the dark theme an empty one needs a border.
_STYLE = """
QTreeWidget { background: palette(base); }
QTreeWidget::item { padding: 3px 0; }
QTreeWidget::indicator:unchecked { width: 11px; height: 11px; border: 1px solid palette(placeholder-text); }
"""

Index = QModelIndex | QPersistentModelIndex


class _MaterialDelegate(QStyledItemDelegate):
    """One list at a time, since a drawing may have thousands of blocks."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        choice = Choice([BY_THICKNESS, *MATERIALS])
        choice.setParent(parent)
        choice.activated.connect(self._commit)
        return choice

    def _commit(self) -> None:
        self.commitData.emit(self.sender())
        self.closeEditor.emit(self.sender())

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        editor.setProperty("currentText", str(index.data()).removesuffix(_ARROW))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        model.setData(index, editor.property("currentText") + _ARROW)


class PlanParts(QTreeWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__(columnCount=3)
        self.setUniformRowHeights(True)
        self.setAccessibleName("Layers and blocks")
        self.setHeaderLabels(["Layers and blocks", "Lines", "Material"])
        self.setItemDelegateForColumn(MATERIAL, _MaterialDelegate(self))
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.setIndentation(14)
        self.setStyleSheet(_STYLE)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(LINES, self.fontMetrics().horizontalAdvance("000,0000"))
        header.resizeSection(MATERIAL, self.fontMetrics().horizontalAdvance("ceiling-board") + 36)
        self._parts: list[Part] = []
        self._leaves: list[QTreeWidgetItem] = []
        self.itemChanged.connect(self._pass_on)
        self.itemClicked.connect(self._offer_materials)
        self.itemActivated.connect(lambda item: self._offer_materials(item, MATERIAL))

    def fill(self, drawing: Drawing, chosen: Chosen) -> None:
        """List the layers that are taken first. One with blocks has a row for each."""
        by_layer = defaultdict(list)
        for part in sorted(drawing.parts, key=lambda part: (part not in chosen, part.name.casefold())):
            by_layer[part.layer].append(part)
        layers = []
        for layer, parts in by_layer.items():
            if len(parts) == 1 and not parts[0].blocks:
                layers.append(self._leaf(layer, parts[0], drawing, chosen))
                continue
            item = self._row(layer, sum(len(drawing.parts[part]) for part in parts), material_in(layer))
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsAutoTristate)
            item.addChildren([self._leaf(" > ".join(p.blocks) or "outside blocks", p, drawing, chosen) for p in parts])
            layers.append(item)
        self.addTopLevelItems(layers)
        for item in layers:
            item.setExpanded(item.childCount() <= _MOST_UNFOLDED and item.checkState(NAME) != _CLEAR)

    @staticmethod
    def _row(name: str, lines: int, material: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem([name, f"{lines:,}", (material or BY_THICKNESS) + _ARROW])
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        item.setToolTip(NAME, plain_tip(name))
        return item

    def _leaf(self, name: str, part: Part, drawing: Drawing, chosen: Chosen) -> QTreeWidgetItem:
        name += " (hidden)" if part.is_hidden else ""
        item = self._row(name, len(drawing.parts[part]), material_in(part.layer, *part.blocks))
        item.setCheckState(NAME, _TICKED if part in chosen else _CLEAR)
        self._parts.append(part)
        self._leaves.append(item)
        return item

    @property
    def chosen(self) -> Chosen:
        return {
            part: item.text(MATERIAL).removesuffix(_ARROW).replace(BY_THICKNESS, "")
            for part, item in zip(self._parts, self._leaves, strict=True)
            if item.checkState(NAME) == _TICKED
        }

    def _offer_materials(self, item: QTreeWidgetItem, column: int) -> None:
        if column == MATERIAL:
            self.editItem(item, MATERIAL)
            if isinstance(choice := self.itemWidget(item, MATERIAL), Choice):
                choice.showPopup()

    def _pass_on(self, item: QTreeWidgetItem, column: int) -> None:
        if column == MATERIAL:
            for number in range(item.childCount()):
                if child := item.child(number):
                    child.setText(MATERIAL, item.text(MATERIAL))
        self.changed.emit()
