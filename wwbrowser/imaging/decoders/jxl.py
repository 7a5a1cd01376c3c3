"""JPEG XL decoding with imagecodecs."""

from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import imagecodecs
import numpy as np
from PIL import Image

from wwbrowser.imaging.colour_spaces import parse_code_points
from wwbrowser.imaging.decoders.base import DecodedFrame, ImageHeader
from wwbrowser.imaging.dtype_conversion import scale_to_uint8
from wwbrowser.imaging.icc import ColourProfile, reduce_bit_depth
from wwbrowser.imaging.metadata.containers import iterate_boxes
from wwbrowser.imaging.metadata.header import read_metadata
from wwbrowser.imaging.metadata.tags import read_tags

_HDR_TRANSFERS = (imagecodecs.JPEGXL.TRANSFER_FUNCTION.PQ, imagecodecs.JPEGXL.TRANSFER_FUNCTION.HLG)


def open_jxl(file: IO[bytes]) -> ImageHeader:
    data = file.read()
    header = imagecodecs.jpegxl_info(data, keeporientation=True)
    height, width = header["shape"][header["frames"] > 1 :][:2]

    def decode_frame(index: int = 0) -> DecodedFrame:
        samples = imagecodecs.jpegxl_decode(data, index=index, keeporientation=True)
        image, profile = _build_image(samples, header)
        metadata = replace(read_metadata(_read_metadata_boxes(data)), profile=profile)
        if header["orientation"] != 1:
            metadata = replace(metadata, orientation=header["orientation"])
        return DecodedFrame(image, image.size, metadata)

    return ImageHeader(
        (width, height),
        width * height * 40,
        decode_frame,
        lambda: map(decode_frame, range(1, header["frames"])),
        max(header["bitspersample"], 8),
        is_lossy=header["xyb"],
        read_tags=lambda: read_tags(_read_metadata_boxes(data)),
    )


def _build_image(samples: np.ndarray, header: dict[str, Any]) -> tuple[Image.Image, ColourProfile]:
    """Return the 8-bit image of one frame, and the profile still to be applied."""
    samples, extra_channels = np.atleast_3d(samples), header["extrachannels"]
    colour_channel_count = samples.shape[2] - len(extra_channels)
    white_level = 1 if samples.dtype.kind == "f" else 2 ** header["bitspersample"] - 1
    is_hdr = header["transfer"] in _HDR_TRANSFERS
    profile = parse_code_points(header["primaries"], header["transfer"]) if is_hdr else header["iccprofile"]
    colours, profile = reduce_bit_depth(samples[..., :colour_channel_count], white_level, profile)
    image = Image.fromarray(colours[..., 0] if colours.shape[2] == 1 else colours)
    if (alpha_type := imagecodecs.JPEGXL.CHANNEL.ALPHA) in extra_channels:
        alpha = samples[..., colour_channel_count + extra_channels.index(alpha_type)]
        image.putalpha(Image.fromarray(scale_to_uint8(alpha, white_level)))
    return image, profile


def _read_metadata_boxes(data: bytes) -> dict[str, bytes]:
    """Return the container's EXIF and XMP under Pillow's `info` keys. A bare codestream has neither."""
    info = {}
    for box_type, payload in () if data.startswith(b"\xff\x0a") else iterate_boxes(data):
        if box_type == b"brob":
            with suppress(imagecodecs.BrotliError):
                box_type, payload = bytes(payload[:4]), memoryview(imagecodecs.brotli_decode(payload[4:]))
        if box_type == b"Exif":
            info["exif"] = bytes(payload[4 + int.from_bytes(payload[:4]) :])
        elif box_type == b"xml ":
            info["xmp"] = bytes(payload)
    return info
