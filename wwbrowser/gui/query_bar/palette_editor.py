"""Widgets that display and edit a palette: pairs of a colour (0xRRGGBB) and its weight."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QRegularExpression, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPainterPath, QPaintEvent, QRegularExpressionValidator, qGray
from PySide6.QtWidgets import QAbstractButton, QColorDialog, QFrame, QLineEdit, QSlider

from wwbrowser.gui.query_bar.colour_picker import Eyedropper
from wwbrowser.gui.widgets.buttons import create_icon_button, create_remove_button
from wwbrowser.gui.widgets.layouts import create_hbox, create_vbox, set_properties
from wwbrowser.gui.widgets.qimage_conversion import enable_antialiasing
from wwbrowser.gui.widgets.theme import get_theme
from wwbrowser.search.palettes import MAX_COLOURS, Palette

_PICKER_TOOLTIP = "Take a colour from any picture"
_HEX_PATTERN = r"\s*#?([0-9a-fA-F]{3}){1,2}\s*"


class PaletteBar(QAbstractButton):
    """A button that shows each colour with a width proportional to its weight."""

    def __init__(self, tooltip: str, width: int, height: int) -> None:
        super().__init__()
        set_properties(self, toolTip=tooltip, accessibleName=tooltip, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.colours: Palette = ()
        self._size_hint = QSize(width, height)

    def sizeHint(self) -> QSize:
        return self._size_hint

    def set_colours(self, colours: Palette) -> None:
        self.colours = colours
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        bounds, outline = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), QPainterPath()
        outline.addRoundedRect(bounds, 5, 5)
        with QPainter(self) as painter:
            enable_antialiasing(painter)
            left, total_weight = bounds.left(), sum(weight for _, weight in self.colours)
            for colour, weight in self.colours:
                remainder = QPainterPath()
                remainder.addRect(QRectF(round(left), 0, self.width(), self.height()))
                painter.fillPath(outline & remainder, QColor(colour))
                left += bounds.width() * weight / total_weight
            if self.text():
                painter.setPen(QColor("black" if qGray(self.colours[0][0]) > 140 else "white"))
                painter.drawText(bounds, Qt.AlignmentFlag.AlignCenter, self.text())
            painter.strokePath(outline, QColor(get_theme().accent if self.hasFocus() else get_theme().edge))


class Swatch(QFrame):
    def __init__(self, on_edit: Callable[[int | None, float | None], None], on_remove: Callable[[], None]) -> None:
        super().__init__()
        self.colour_button = PaletteBar("Choose this colour", 60, 26)
        self.remove_button = create_remove_button("Remove this colour", on_remove)
        self.hex_edit = QLineEdit(alignment=Qt.AlignmentFlag.AlignCenter)
        set_properties(self.hex_edit, toolTip="A hex code, such as #c0392b", styleSheet="padding: 2px 0")
        self.hex_edit.setValidator(QRegularExpressionValidator(QRegularExpression(_HEX_PATTERN), self))
        self.slider = set_properties(QSlider(Qt.Orientation.Horizontal), minimum=2, maximum=98, toolTip="Its share")
        top_row = create_hbox(self.colour_button, self.remove_button, spacing=2)
        top_row.setStretch(0, 1)
        self.setLayout(create_vbox(top_row, self.hex_edit, self.slider, spacing=4))
        self.setMaximumWidth(96)
        self._on_edit = on_edit
        self.colour_button.clicked.connect(self._open_colour_dialog)
        self.hex_edit.editingFinished.connect(
            lambda: self._on_colour_chosen(QColor("#" + self.hex_edit.text().strip().lstrip("#")))
        )
        self.slider.actionTriggered.connect(lambda _: on_edit(None, self.slider.sliderPosition() / 100))

    def set_colour(self, colour: int, weight: float) -> None:
        self.colour_button.set_colours(((colour, 1),))
        self.colour_button.setText(f"{weight:.0%}")
        self.hex_edit.setText(f"#{colour:06x}")
        if not self.slider.isSliderDown():
            self.slider.setValue(round(weight * 100))

    def _open_colour_dialog(self) -> None:
        dialog = QColorDialog(QColor(self.colour_button.colours[0][0]), self)
        dialog.setWindowTitle("Choose a colour")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(self._on_colour_chosen)
        dialog.open()

    def _on_colour_chosen(self, colour: QColor) -> None:
        self._on_edit(colour.rgb() & 0xFFFFFF, None)


class PaletteEditor(QFrame):
    palette_edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._colours: Palette = ()
        self.swatches = [
            Swatch(partial(self._edit_entry, i), partial(self._remove_entry, i)) for i in range(MAX_COLOURS)
        ]
        self.add_button = create_icon_button("plus", "Add a colour", lambda: self._add_entry(0x808080))
        self.eyedropper = Eyedropper(self)
        self.eyedropper_button = create_icon_button(
            "pipette", _PICKER_TOOLTIP, lambda: self.eyedropper.set_active(True)
        )
        self.eyedropper_button.setCheckable(True)
        self.eyedropper.toggled.connect(self.eyedropper_button.setChecked)
        self.eyedropper.colour_picked.connect(self._add_entry)
        buttons = create_vbox(None, self.add_button, self.eyedropper_button, None, spacing=2)
        self.setLayout(create_hbox(*self.swatches, buttons, None, spacing=10))

    def set_colours(self, colours: Palette) -> None:
        self._colours = colours
        for index, swatch in enumerate(self.swatches):
            swatch.setVisible(index < len(colours))
            for control in (swatch.remove_button, swatch.slider):
                control.setEnabled(len(colours) > 1)
            if index < len(colours):
                swatch.set_colour(*colours[index])
        self.add_button.setEnabled(len(colours) < MAX_COLOURS)
        self.eyedropper_button.setToolTip(_PICKER_TOOLTIP + ", in place of the last" * (len(colours) == MAX_COLOURS))

    def hideEvent(self, _event: QHideEvent) -> None:
        self.eyedropper.set_active(False)

    def _edit_entry(self, index: int, colour: int | None, weight: float | None) -> None:
        """Replace the values that are not None. A new `weight` rescales the others, so that the sum stays 1."""
        if index < len(self._colours):
            old_colour, old_weight = self._colours[index]
            others = self._colours[:index] + self._colours[index + 1 :]
            others = _rescale_weights(others, 1 - weight) if weight else others
            entry = old_colour if colour is None else colour, weight or old_weight
            self.palette_edited.emit((*others[:index], entry, *others[index:]))

    def _remove_entry(self, index: int) -> None:
        self.palette_edited.emit(_rescale_weights(self._colours[:index] + self._colours[index + 1 :], 1))

    def _add_entry(self, colour: int) -> None:
        """Append `colour`, replacing the last entry of a full palette."""
        others = self._colours[: MAX_COLOURS - 1]
        weight = 1 / (len(others) + 1)
        self.palette_edited.emit((*_rescale_weights(others, 1 - weight), (colour, weight)))


def _rescale_weights(colours: Palette, new_total: float) -> Palette:
    old_total = sum(weight for _, weight in colours)
    return tuple((colour, weight * new_total / old_total) for colour, weight in colours)
