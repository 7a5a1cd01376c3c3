"""Vectorised rasterisation of many dots into one image."""

import numpy as np
from PySide6.QtGui import QImage

from wwbrowser.core.typing import Floats, Integers


def rasterize_points(xy: Floats, colours: Integers, radius: float, width: int, height: int, scale: float) -> QImage:
    """Draw dots at `xy` (n, 2), within `width` × `height`, in `colours` (0xRRGGBB), at device pixel ratio `scale`."""
    padding = int(radius * scale + 0.5)
    image_width, image_height = round(width * scale) + 2, round(height * scale) + 2
    stride = image_width + 2 * padding
    pixels = np.zeros((image_height + 2 * padding) * stride, np.uint32)
    dy, dx = np.mgrid[-padding : padding + 1, -padding : padding + 1].reshape(2, -1)
    coverage = np.clip(radius * scale + 0.5 - np.hypot(dy, dx), 0, 1)
    x, y = (xy * scale + padding).astype(np.intp).T
    centres, rgb = y * stride + x, colours.astype(np.uint32)
    # In order of increasing alpha, so that an antialiased edge never overwrites the interior of another dot.
    for alpha in np.unique(coverage[coverage > 0.1]):
        offsets = (dy * stride + dx)[coverage == alpha]
        pixels[centres[:, None] + offsets] = (rgb | np.uint32(round(alpha * 255) << 24))[:, None]
    buffer = pixels[padding * stride + padding :].data
    image = QImage(buffer, image_width, image_height, 4 * stride, QImage.Format.Format_ARGB32)
    image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    return image
