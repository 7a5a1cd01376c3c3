"""An eyedropper that samples a colour from any image in the window."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget

from wwbrowser.gui.widgets.qimage_conversion import convert_to_array
from wwbrowser.imaging.preprocessing import compute_mean_colour


class Eyedropper(QObject):
    """An application-wide event filter. While it is active, it consumes the next click; Esc cancels."""

    colour_picked = Signal(int)
    toggled = Signal(bool)
    is_active = False

    def set_active(self, is_active: bool) -> None:
        if (app := QApplication.instance()) and is_active != self.is_active:
            self.is_active = is_active
            (app.installEventFilter if is_active else app.removeEventFilter)(self)
            if is_active:
                QApplication.setOverrideCursor(Qt.CursorShape.CrossCursor)
            else:
                QApplication.restoreOverrideCursor()
            self.toggled.emit(is_active)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            self.set_active(event.type() != QEvent.Type.KeyPress)
            return True
        if not isinstance(watched, QWidget) or not isinstance(event, QMouseEvent):
            return False
        if event.type() == QEvent.Type.MouseButtonRelease:
            self.set_active(False)
            if event.button() == Qt.MouseButton.LeftButton and not watched.inherits("QAbstractButton"):
                patch = watched.grab(QRect(-1, -1, 3, 3).translated(event.position().toPoint())).toImage()
                self.colour_picked.emit(compute_mean_colour(np.ascontiguousarray(convert_to_array(patch)[..., :3])))
        return event.type() != QEvent.Type.MouseMove
