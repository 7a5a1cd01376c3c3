"""The gestures and keys by which the map and the viewers are zoomed and panned."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QWheelEvent

ZOOM_STEP = 1.5
ZOOM_KEY_FACTORS = {Qt.Key.Key_Plus: ZOOM_STEP, Qt.Key.Key_Equal: ZOOM_STEP, Qt.Key.Key_Minus: 1 / ZOOM_STEP}
ARROW_DIRECTIONS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class ZoomGesture(NamedTuple):
    pointer: QPointF
    factor: float


def get_zoom_gesture(event: QEvent) -> ZoomGesture | None:
    """Return the zoom that a turn of the wheel or a pinch asks for, or None for any other event."""
    if isinstance(event, QWheelEvent):
        return ZoomGesture(event.position(), 1.0025 ** event.angleDelta().y())
    if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
        return ZoomGesture(event.position(), 1 + event.value())
    return None
