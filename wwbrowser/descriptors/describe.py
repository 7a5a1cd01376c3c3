"""Extraction of one image's sample, for the public API."""

from wwbrowser.core.typing import Array
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.registry import get_method
from wwbrowser.imaging.preprocessing import ImageInput, read_working_image


def describe(image: ImageInput, method: str | SimilarityMethod = "blocks") -> Array:
    """Return the sample (n, d) that represents `image`, which is a path or an array (height, width, 3).

    >>> import numpy as np
    >>> describe(np.zeros((40, 60, 3), np.uint8), "blocks:count=6").shape  # Two vectors for each block.
    (12, 3)
    """
    method = get_method(method)
    return method.get_sample(method.extract_descriptor(read_working_image(image).pixels))
