"""Conversion between NumPy arrays and QImage, and image painting."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QTransform


def convert_to_qimage(pixels: NDArray[np.uint8]) -> QImage:
    """Convert RGB or RGBA `pixels` (height, width, 3 or 4) to the format that Qt draws fastest."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channel_count = pixels.shape
    formats = QImage.Format
    source_format = formats.Format_RGB888 if channel_count == 3 else formats.Format_RGBA8888
    target_format = formats.Format_RGB32 if channel_count == 3 else formats.Format_ARGB32_Premultiplied
    return QImage(pixels.data, width, height, width * channel_count, source_format).convertToFormat(target_format)


def wrap_large_image(pixels: NDArray[np.uint8]) -> QImage:
    """Convert RGB `pixels` as `convert_to_qimage` does, but without holding the GIL. Use only the returned object."""
    height, width = pixels.shape[:2]
    words = np.full((height, width), 0xFF000000, np.uint32)
    channels = words.view(np.uint8).reshape(height, width, 4)
    for source, target in enumerate((2, 1, 0) if np.little_endian else (1, 2, 3)):
        channels[..., target] = pixels[..., source]
    # The Python object keeps the buffer alive.
    return QImage(words.data, width, height, 4 * width, QImage.Format.Format_RGB32)


def convert_to_array(image: QImage) -> NDArray[np.uint8]:
    """Return a copy of `image` as RGBA (height, width, 4)."""
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)


def draw_rounded_image(painter: QPainter, image: QImage, rect: QRectF, radius: float = 4) -> None:
    """Draw `image` as a brush texture, which antialiases the corners; a clip path does not."""
    brush, offset = QBrush(image), (rect.x(), rect.y())
    brush.setTransform(QTransform(rect.width() / image.width(), 0, 0, rect.height() / image.height(), *offset))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawRoundedRect(rect, radius, radius)


def enable_antialiasing(painter: QPainter) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
