"""In-memory JPEG encoding and decoding."""

import numpy as np
import pytest
from support.image_files import compute_mean_error

from wwbrowser.imaging import decode_jpeg, encode_jpeg


def test_decode_jpeg_inverts_encode_jpeg(rgb_pixels):
    assert compute_mean_error(decode_jpeg(encode_jpeg(rgb_pixels, 90)), rgb_pixels) < 2


def test_decode_jpeg_rejects_corrupt_data():
    with pytest.raises(OSError):
        decode_jpeg(b"junk")


@pytest.mark.parametrize("shape", [(1, 1), (1, 320), (320, 1), (3, 3), (2, 4)])
def test_decode_jpeg_preserves_extreme_shapes(shape):
    pixels = np.full((*shape, 3), (200, 90, 40), np.uint8)
    for min_long_side_px in (None, 320):
        decoded = decode_jpeg(encode_jpeg(pixels, 90), min_long_side_px)
        assert decoded.shape == pixels.shape
        assert compute_mean_error(decoded, pixels) < 2
