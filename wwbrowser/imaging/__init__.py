"""Conversion of image files and arrays to upright 8-bit sRGB. No other package imports a decoder."""

from wwbrowser.imaging.decoders.base import MAX_PIXEL_COUNT
from wwbrowser.imaging.decoders.registry import SUPPORTED_SUFFIXES, list_installed_decoders
from wwbrowser.imaging.dtype_conversion import coerce_to_pixels
from wwbrowser.imaging.jpeg_codec import decode_jpeg, encode_jpeg
from wwbrowser.imaging.reader import DecodedImage, estimate_decoding_bytes, load_image, read_image
from wwbrowser.imaging.resizing import downscale_pixels, resize_pixels

__all__ = [
    "MAX_PIXEL_COUNT",
    "SUPPORTED_SUFFIXES",
    "DecodedImage",
    "coerce_to_pixels",
    "decode_jpeg",
    "downscale_pixels",
    "encode_jpeg",
    "estimate_decoding_bytes",
    "list_installed_decoders",
    "load_image",
    "read_image",
    "resize_pixels",
]
