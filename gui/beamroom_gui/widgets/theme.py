"""Colours, icons and the style sheet."""

from dataclasses import dataclass
from functools import cache
from importlib import resources

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap, qGray
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from beamroom.plotting.looks import IRS_COLOUR, STATION_COLOURS, USER_COLOURS

_ICONS = resources.files("beamroom_assets") / "icons"
_DARK_INK = "#10141b"
_DARKEST_FOR_DARK_INK = 100  # a grey level, of 255
STALE_OPACITY = 0.35  # of figures that are out of date


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    panel: str
    field: str
    border: str
    text: str
    muted: str
    accent: str
    warning: str
    danger: str
    backdrop: str
    floor: str
    wall: str
    obstacle: str
    irs: str
    users: tuple[str, ...]  # after Okabe and Ito, for colour-blind readers; numbers tell users apart past these
    stations: tuple[str, ...]

    def station(self, number: int) -> str:
        return self.stations[number % len(self.stations)]

    def user(self, number: int) -> str:
        return self.users[number % len(self.users)]


DARK = Theme(
    name="dark",
    window="#11151c",
    panel="#191e28",
    field="#242b38",
    border="#303949",
    text="#e6eaf1",
    muted="#97a1b3",
    accent="#4f8ff7",
    warning="#f2bd55",
    danger="#ff7b72",
    backdrop="#11151c",
    floor="#2b3342",
    wall="#394356",
    obstacle="#7c879c",
    irs="#b9a3ff",
    users=("#56b4e9", "#e69f00", "#1fbf92", "#f0e442", "#d98cb8", "#e8682c", "#7f8cff", "#d5d9e0"),
    stations=("#3bc9db", "#f783ac", "#a9e34b", "#ff922b", "#74a0ff", "#d2a679", "#e599f7", "#adb5bd"),
)
LIGHT = Theme(
    name="light",
    window="#e9ecf1",
    panel="#ffffff",
    field="#f1f3f7",
    border="#d0d6e0",
    text="#1c2330",
    muted="#5c6779",
    accent="#2468d8",
    warning="#946200",
    danger="#c42b22",
    backdrop="#f4f6f9",
    floor="#e2e6ed",
    wall="#cdd4df",
    obstacle="#98a2b4",
    irs=IRS_COLOUR,
    users=USER_COLOURS,
    stations=STATION_COLOURS,
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT)}

_STYLE = """
QMainWindow, QDialog, QSplitter {{ background: {window}; }}
QMenuBar, QToolBar, QStatusBar, #panel {{ background: {panel}; }}
QToolBar {{ border: none; border-bottom: 1px solid {border}; padding: 4px 6px; spacing: 4px; }}
QToolBar::separator {{ background: {border}; width: 1px; margin: 4px 5px; }}
QStatusBar {{ border-top: 1px solid {border}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QStatusBar::item {{ border: none; }}
QMenuBar::item {{ padding: 4px 9px; background: transparent; }}
QMenuBar::item:selected {{ background: {field}; }}
QSplitter::handle {{ background: {border}; }}
QToolTip {{ background: {field}; color: {text}; border: 1px solid {border}; padding: 4px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px; background: transparent; }}
QToolButton:hover {{ background: {field}; border-color: {border}; }}
QToolButton:checked, QToolButton:pressed {{ background: {border}; }}
QToolButton:focus, QPushButton:focus {{ border-color: {accent}; }}
#framed {{ border-color: {border}; padding: 3px 5px; }}
#framed:checked, #framed:focus {{ border-color: {accent}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton {{ background: {field}; border: 1px solid {border}; border-radius: 5px; padding: 5px 12px; }}
QPushButton:hover, QPushButton:default {{ border-color: {accent}; }}
QPushButton:disabled {{ background: transparent; color: {muted}; }}
#main:enabled {{ background: {accent}; border-color: {accent}; color: white; font-weight: 600; }}
#main:focus {{ border-color: {text}; }}
QProgressBar {{ background: {border}; border: none; border-radius: 4px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 4px; }}
QAbstractSpinBox, QLineEdit, QPlainTextEdit, QComboBox {{
    background: {field}; border: 1px solid {border}; border-radius: 4px; padding: 2px 4px; min-height: 17px;
}}
QAbstractSpinBox:focus, QLineEdit:focus, QPlainTextEdit:focus, QComboBox:focus {{ border-color: {accent}; }}
QAbstractSpinBox:disabled, QLineEdit:disabled, QComboBox:disabled {{ background: transparent; color: {muted}; }}
QComboBox {{ combobox-popup: 0; }}
QComboBox::drop-down {{ border: none; width: 18px; }}
QComboBox::down-arrow {{ image: url("{icons}/down.svg"); width: 12px; height: 12px; }}
QCheckBox::indicator {{ width: 13px; height: 13px; border: 1px solid {muted}; border-radius: 3px; }}
QCheckBox::indicator:checked {{ background: {accent}; border-color: {accent}; image: url("{icons}/tick.svg"); }}
QListWidget, QTreeWidget, QTableWidget, QScrollArea {{ background: transparent; border: none; outline: none; }}
QScrollArea:focus {{ border-left: 2px solid {accent}; }}
QListWidget::item {{ padding: 1px 3px; border: 1px solid transparent; border-radius: 4px; }}
QListWidget::item:focus, QTreeWidget::item:focus, QTableWidget::item:focus {{ border: 1px solid {accent}; }}
QListWidget::item:hover {{ background: {field}; }}
QListWidget::item:selected, QTreeWidget::item:selected, QTableWidget::item:selected {{
    background: {border}; color: {text};
}}
QTableWidget::item {{ padding: 0 8px 0 2px; }}
QHeaderView {{ background: {panel}; }}
QHeaderView::section {{ background: {panel}; color: {muted}; border: none; padding: 2px 4px; }}
QTabWidget::pane {{ border: none; }}
QTabBar {{ background: {panel}; }}
QTabBar::tab {{ background: {panel}; color: {muted}; padding: 2px 12px; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-color: {accent}; }}
QScrollBar:vertical {{ background: transparent; width: 8px; }}
QScrollBar:horizontal {{ background: transparent; height: 8px; }}
QScrollBar::handle {{ background: {border}; border-radius: 4px; min-height: 24px; min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QSlider::groove:horizontal {{ height: 4px; background: {border}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {accent}; border-radius: 2px; }}
QSlider::handle:horizontal {{ background: {text}; width: 12px; margin: -4px 0; border-radius: 6px; }}
QSlider::handle:horizontal:focus {{ background: {accent}; }}
#heading {{ font-weight: 600; }}
#muted {{ color: {muted}; }}
#problem {{ color: {danger}; }}
#banner {{ background: {field}; border-left: 3px solid {accent}; }}
#banner[problem="true"] {{ border-left-color: {danger}; }}
"""


def apply(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    palette = QPalette(QColor(theme.field), QColor(theme.panel))
    role = QPalette.ColorRole
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.field, (role.Base, role.AlternateBase, role.ToolTipBase)),
        (theme.accent, (role.Highlight, role.Link)),
        (theme.muted, (role.PlaceholderText,)),
        ("#ffffff", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, blend(theme.muted, theme.panel, 0.35))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE.format(**vars(theme), icons=str(_ICONS).replace("\\", "/")))


def blend(colour: str | QColor, towards: str | QColor, fraction: float) -> QColor:
    a = QColor(colour)
    b = QColor(towards)
    pairs = ((a.red(), b.red()), (a.green(), b.green()), (a.blue(), b.blue()))
    return QColor(*(round(x + (y - x) * fraction) for x, y in pairs))


@cache
def ink_on(colour: str) -> str:
    """The colour of words on a user's colour, or on any other."""
    return _DARK_INK if qGray(QColor(colour).rgb()) >= _DARKEST_FOR_DARK_INK else "#ffffff"


def see_through(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@cache
def asset_icon(name: str, colour: str = "#000000") -> QIcon:
    drawing = (_ICONS / f"{name}.svg").read_text("utf-8").replace("currentColor", colour)
    icon = QIcon()
    for mode, opacity in ((QIcon.Mode.Normal, 1.0), (QIcon.Mode.Disabled, 0.3)):
        pixmap = QPixmap(72, 72)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setOpacity(opacity)
            QSvgRenderer(QByteArray(drawing.encode())).render(painter)
        icon.addPixmap(pixmap, mode)
    return icon


def dot_icon(colour: str, round_: bool) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        radius = 10 if round_ else 4
        painter.drawRoundedRect(6, 6, 20, 20, radius, radius)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
