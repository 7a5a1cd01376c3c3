"""The sparse histogram descriptor that all baselines share (journal paper, 4.2 and 4.4)."""

import zlib
from dataclasses import dataclass

import numpy as np

from wwbrowser.core.typing import Floats, Pixels
from wwbrowser.descriptors.base import MethodFamily, SimilarityMethod, declare_setting
from wwbrowser.descriptors.block_grid import compute_block_bounds
from wwbrowser.descriptors.protocols import Descriptor


@dataclass(frozen=True)
class HistogramMethod(SimilarityMethod):
    """A method whose descriptor has one row per non-empty cell: its flat index and its pixel count.

    Cells are indexed by (block, red, green, blue) if `is_joint`, else by (block, channel, level).
    """

    family = MethodFamily.BASELINE
    dtype = np.uint32
    column_count = 2

    channels: str = declare_setting("joint", "One histogram, or one for each channel", choices=("joint", "separate"))
    bins: int = declare_setting(20, "Bins along each channel", bounds=(2, 32))
    across: int = declare_setting(1, "Blocks across (H)", bounds=(1, 8))
    down: int = declare_setting(1, "Blocks down (V)", bounds=(1, 8))

    @property
    def key(self) -> str:
        return f"histogram/{self.version}/{self.channels}/{self.bins}/{self.across}x{self.down}"

    @property
    def is_joint(self) -> bool:
        return self.channels == "joint"

    @property
    def cell_count(self) -> int:
        return self.across * self.down * (self.bins**3 if self.is_joint else 3 * self.bins)

    def extract_descriptor(self, pixels: Pixels) -> Descriptor:
        from wwbrowser.numerics.features.sparse_histogram import count_colours

        bounds = compute_block_bounds(pixels, self.down, self.across)
        counts = count_colours(np.require(pixels, np.uint8, ["C", "W"]), bounds, self.bins, self.is_joint)
        cell_indices = np.flatnonzero(counts > 0)
        return np.column_stack([cell_indices, counts[cell_indices]]).astype(self.dtype)

    def compute_dense_histogram(self, descriptor: Descriptor) -> Floats:
        """Return the relative frequencies (`cell_count`,), which sum to 1."""
        histogram = np.zeros(self.cell_count)
        histogram[descriptor[:, 0]] = descriptor[:, 1] / descriptor[:, 1].sum()
        return histogram

    def pack_descriptor(self, descriptor: Descriptor) -> bytes:
        """Delta-encode the indices, byte-shuffle and deflate. Deltas and counts are small, so most bytes are zero."""
        encoded = descriptor.astype("<u4")
        encoded[1:, 0] -= descriptor[:-1, 0]
        return zlib.compress(encoded.view(np.uint8).T.tobytes(), 1)

    def unpack_descriptor(self, data: bytes) -> Descriptor:
        descriptor = np.frombuffer(zlib.decompress(data), np.uint8).reshape(8, -1).T.copy().view("<u4")
        descriptor[:, 0] = descriptor[:, 0].cumsum()
        return descriptor
