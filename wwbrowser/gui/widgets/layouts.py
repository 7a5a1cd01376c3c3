"""Layout construction and geometry."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QRectF, QSizeF, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QWidget

type BoxItem = QWidget | QLayout | int | None
"""An item of a box layout. An int is fixed spacing in pixels, and None is a stretchable spacer."""


def set_properties[T: QObject](target: T, **properties: object) -> T:
    """Set Qt properties by name. PySide's constructors accept them too, but its type stubs do not."""
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise AttributeError(f"Cannot set property {name}={value!r} on {type(target).__name__}")
    return target


def _create_box_layout(
    direction: QBoxLayout.Direction, *items: BoxItem, spacing: int = 6, margins: Sequence[int] = (0, 0, 0, 0)
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


create_hbox = partial(_create_box_layout, QBoxLayout.Direction.LeftToRight)
create_vbox = partial(_create_box_layout, QBoxLayout.Direction.TopToBottom)


def create_frame(layout: QLayout, object_name: str = "") -> QFrame:
    frame = set_properties(QFrame(), objectName=object_name)
    frame.setLayout(layout)
    return frame


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def fit_rect(width: float, height: float, bounds: QRectF) -> QRectF:
    """Return the largest rectangle of aspect ratio `width`:`height` centred in `bounds`, at least 4 × 4 pixels."""
    size = QSizeF(width, height).scaled(bounds.size(), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSizeF(4, 4))
    rect = QRectF(bounds.topLeft(), size)
    rect.moveCenter(bounds.center())
    return rect
