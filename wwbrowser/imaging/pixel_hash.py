"""The pixel hash, which identifies an image independently of its file format and metadata."""

import numpy as np
import xxhash

from wwbrowser.core.typing import Pixels


def compute_pixel_hash(pixels: Pixels) -> int:
    """Return the top 63 bits of the XXH3-64 hash of `pixels`, seeded with the image width."""
    return xxhash.xxh3_64_intdigest(np.ascontiguousarray(pixels).data, seed=pixels.shape[1]) >> 1
