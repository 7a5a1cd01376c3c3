"""The light and dark themes: colours, style sheet and icons."""

import tomllib
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPen, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from wwbrowser.core.app_directories import ensure_private_directory
from wwbrowser.core.resources import get_resource_path

_ICON_PATHS = tomllib.loads(get_resource_path("icons.toml").read_text())


@dataclass(frozen=True)
class Theme:
    """Colours as "#rrggbb". resources/style.qss refers to them by field name."""

    chrome: str
    background: str
    panel: str
    hover: str
    pressed: str
    line: str
    edge: str
    faint: str
    muted: str
    foreground: str
    accent: str
    notice: str


LIGHT = Theme(
    chrome="#f6f6f7", background="#ececee", panel="#ffffff", hover="#e9eaec", pressed="#dcdee2", line="#dcdde0",
    edge="#cbcdd2", faint="#8f949c", muted="#63686f", foreground="#1b1d21", accent="#1f74e8", notice="#fdf3d7",
)  # fmt: skip
DARK = Theme(
    chrome="#222326", background="#161719", panel="#1e1f22", hover="#303236", pressed="#3c3f45", line="#303236",
    edge="#43464c", faint="#7b8089", muted="#a0a4ac", foreground="#eceef1", accent="#3585f0", notice="#3d3520",
)  # fmt: skip


def get_theme() -> Theme:
    return DARK if QApplication.palette().base().color().lightness() < 128 else LIGHT


def apply_theme(appearance: str) -> None:
    """Set the application's palette and style sheet for `appearance`: "light", "dark" or "system"."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    is_system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if appearance == "dark" or (appearance == "system" and is_system_dark) else LIGHT
    palette, Role = QPalette(QColor(colours.chrome), QColor(colours.chrome)), QPalette.ColorRole
    for colour, roles in {
        colours.panel: (Role.Base, Role.ToolTipBase),
        colours.hover: (Role.AlternateBase,),
        colours.foreground: (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText),
        colours.faint: (Role.PlaceholderText,),
        colours.accent: (Role.Highlight, Role.Link, Role.Accent),
        "white": (Role.HighlightedText,),
    }.items():
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours.faint))
    # A style sheet can load images only from files.
    icon_directory = ensure_private_directory("icons") / ("dark" if colours is DARK else "light")
    icon_directory.mkdir(exist_ok=True)
    variables = asdict(colours) | {"icons": icon_directory.as_posix()}
    for name, colour_name in (("check", "foreground"), ("check", "white"), ("down", "muted"), ("up", "muted")):
        if not (path := icon_directory / f"{name}-{colour_name}.svg").exists():
            path.write_bytes(_create_svg(name, variables.get(colour_name, colour_name)))
    app.setPalette(palette)
    app.setStyleSheet(Template(get_resource_path("style.qss").read_text()).substitute(variables))


def apply_opacity(colour: str, opacity: float) -> QColor:
    translucent = QColor(colour)
    translucent.setAlphaF(opacity)
    return translucent


def paint_icon(painter: QPainter, name: str, rect: QRectF | QRect, colour: str) -> None:
    QSvgRenderer(_create_svg(name, colour)).render(painter, QRectF(rect))


def paint_focus_ring(painter: QPainter, widget: QWidget) -> None:
    """Outline a focused widget, once the user has moved the focus by the keyboard."""
    if widget.hasFocus() and widget.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
        painter.setPen(QPen(QColor(get_theme().accent), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(painter.window()).adjusted(1, 1, -1, -1), 6, 6)


def create_icon(name: str, theme: Theme | None = None) -> QIcon:
    """Return the icon `name` of resources/icons.toml, in the colours of `theme`, or of the theme at paint time."""
    return QIcon(_ThemedIconEngine(name, theme))


def create_swatch_icon(colour: str) -> QIcon:
    pixmap = QPixmap(24, 24)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.fillRect(0, 9, 24, 6, QColor(colour))
    return QIcon(pixmap)


class _ThemedIconEngine(QIconEngine):
    def __init__(self, name: str, theme: Theme | None) -> None:
        super().__init__()
        self._name, self._theme = name, theme

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, _state: QIcon.State) -> None:
        colours = self._theme or get_theme()
        paint_icon(painter, self._name, rect, colours.faint if mode == QIcon.Mode.Disabled else colours.foreground)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _ThemedIconEngine(self._name, self._theme)


def _create_svg(name: str, colour: str) -> bytes:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_ICON_PATHS[name]}" fill="none" '
        f'stroke="{colour}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    ).encode()
