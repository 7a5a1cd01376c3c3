"""In-memory JPEG encoding and decoding, for the thumbnails in the index."""

import io

from PIL import Image, JpegImagePlugin

from wwbrowser.core.typing import Pixels
from wwbrowser.imaging.dtype_conversion import copy_pixels


def encode_jpeg(pixels: Pixels, quality: int) -> bytes:
    """Encode `pixels` at a `quality` of 1..100, without metadata."""
    import imagecodecs

    return bytes(imagecodecs.jpeg8_encode(pixels, level=quality, subsampling="420", optimize=False))


def decode_jpeg(data: bytes, min_long_side_px: int | None = None) -> Pixels:
    """Decode the output of `encode_jpeg`. Raises `OSError` if `data` is corrupt.

    The image is halved, up to three times, while its longer side stays at least `min_long_side_px`.
    """
    if not min_long_side_px:
        # Twice as fast as Pillow, but without scaled decoding.
        import imagecodecs

        try:
            return imagecodecs.jpeg8_decode(data)
        except imagecodecs.Jpeg8Error as error:
            raise OSError(error) from error
    with Image.open(io.BytesIO(data), formats=[JpegImagePlugin.JpegImageFile.format]) as image:
        width, height = (max(side * min_long_side_px // max(image.size), 1) for side in image.size)
        image.draft("RGB", (width, height))
        return copy_pixels(image)
