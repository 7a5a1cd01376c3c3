"""HEIC decoding with the optional pillow-heif package."""

from dataclasses import replace
from typing import IO, Any

from wwbrowser.imaging.colour_spaces import parse_code_points
from wwbrowser.imaging.decoders.base import DecodedFrame, ImageHeader, import_optional_decoder, validate_size
from wwbrowser.imaging.metadata.header import read_metadata
from wwbrowser.imaging.metadata.tags import read_tags


def open_heic(file: IO[bytes]) -> ImageHeader:
    heif = import_optional_decoder("pillow_heif", "pillow-heif", "HEIC").open_heif(file)
    primary = heif[heif.primary_index]

    def decode_frame(frame: Any) -> DecodedFrame:
        image = frame.to_pillow()
        nclx = frame.info.get("nclx_profile")
        space = parse_code_points(nclx["color_primaries"], nclx["transfer_characteristics"]) if nclx else None
        # libheif has already applied the container's orientation, which the EXIF tag duplicates.
        return DecodedFrame(image, image.size, replace(read_metadata(frame.info, space), orientation=1))

    width, height = primary.size
    return ImageHeader(
        (width, height),
        width * height * (26 if primary.has_alpha else 18),
        lambda: decode_frame(primary),
        lambda: (decode_frame(frame) for frame in heif if frame is not primary and validate_size(frame.size)),
        primary.info["bit_depth"],
        is_lossy=True,
        read_tags=lambda: read_tags(primary.info),
    )
