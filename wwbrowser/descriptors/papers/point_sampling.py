"""The base of the methods that sample single pixels, or small patches around them."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wwbrowser.core.typing import Array, Integers, Pixels
from wwbrowser.descriptors.papers.colour_spaces import ColourSampleMethod
from wwbrowser.descriptors.protocols import Descriptor, PointProvenance


@dataclass(frozen=True)
class PointSamplingMethod(ColourSampleMethod):
    """A method whose descriptor has one row per patch: its colours, then its x and y as fractions of the image size."""

    patch_radius_px: ClassVar[int] = 0

    @property
    def column_count(self) -> int:
        return 3 * (2 * self.patch_radius_px + 1) ** 2 + 2

    @abstractmethod
    def select_pixel_indices(self, pixels: Pixels) -> Integers:
        """Return the flat, row-major indices (`count`,) of the patch centres."""

    def extract_descriptor(self, pixels: Pixels) -> Descriptor:
        height, width = pixels.shape[:2]
        y, x = np.divmod(self.select_pixel_indices(pixels), width)
        offsets = np.arange(-self.patch_radius_px, self.patch_radius_px + 1)
        rows = np.minimum(np.maximum(y[:, None, None] + offsets[:, None], 0), height - 1)
        columns = np.minimum(np.maximum(x[:, None, None] + offsets, 0), width - 1)
        descriptor: Descriptor = np.empty((self.count, self.column_count), self.dtype)
        descriptor[:, :-2] = self.convert_pixels(pixels[rows, columns]).reshape(self.count, -1)
        descriptor[:, -2], descriptor[:, -1] = (x + 0.5) / width, (y + 0.5) / height
        return descriptor

    def get_sample(self, descriptor: Descriptor) -> Array:
        return np.ascontiguousarray(descriptor[..., :-2])

    def trace_points(self, descriptor: Descriptor, thumbnail: Pixels) -> PointProvenance:
        colours = self.get_sample(descriptor).reshape(len(descriptor), -1, 3)
        centres, half_size = descriptor[:, -2:], (self.patch_radius_px + 0.5) / np.array(thumbnail.shape[1::-1])
        boxes = np.hstack([centres - half_size, centres + half_size]).clip(0, 1)
        return PointProvenance(colours[:, colours.shape[1] // 2], boxes, np.zeros(len(descriptor), np.intp))
