"""Camera RAW decoding with the optional rawpy package."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

from PIL import Image

from wwbrowser.imaging.decoders.base import DecodedFrame, ImageHeader, UnsupportedFileError, import_optional_decoder
from wwbrowser.imaging.decoders.pillow import open_with_pillow
from wwbrowser.imaging.metadata.capture_time import find_capture_time
from wwbrowser.imaging.metadata.header import Metadata
from wwbrowser.imaging.metadata.tags import MAIN_IFD, Tags, read_tags, read_tiff_tags
from wwbrowser.imaging.resizing import Size

_ORIENTATIONS_BY_LIBRAW_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
# Smaller previews are often letterboxed.
_MIN_PREVIEW_SIDE_PX = 640
# A full-size preview excludes the sensor's margins.
_MIN_FULL_SIZE_RATIO = 0.95
_SRGB_GAMMA = (2.4, 12.92)
_TIFF_SIGNATURES = {b"II": b"II*\0", b"MM": b"MM\0*"}


def open_raw(file: IO[bytes], max_side_px: int | None) -> ImageHeader:
    rawpy = import_optional_decoder("rawpy", "rawpy", "camera RAW")
    raw = rawpy.RawPy()
    try:
        try:
            # Given a path, LibRaw reads only the parts that it needs.
            raw.open_file(file.name)
        except UnicodeError:
            raw.open_buffer(file)
    except rawpy.LibRawError as error:
        # LibRaw reports I/O errors as corruption. Reading the file again raises the underlying OSError.
        while file.read(1 << 20):
            pass
        raise UnsupportedFileError("the RAW file is damaged, or its camera is not supported") from error
    size = (raw.sizes.width, raw.sizes.height)
    tags = _read_raw_tags(file)
    metadata = Metadata(_ORIENTATIONS_BY_LIBRAW_FLIP.get(raw.sizes.flip, 1), find_capture_time(tags))
    is_half_size = max_side_px is not None and 2 * max_side_px <= max(size)

    def decode_frame() -> DecodedFrame:
        with raw:
            if _is_truncated(file):
                raise EOFError
            with suppress(Exception):  # fall back to the sensor data
                if preview := _decode_preview(raw, size, metadata, max_side_px):
                    return preview
            return _decode_sensor_data(raw, size, metadata, is_half_size=is_half_size)

    return ImageHeader(size, size[0] * size[1] * (14 if is_half_size else 26), decode_frame, read_tags=lambda: tags)


def _decode_preview(raw: Any, size: Size, metadata: Metadata, max_side_px: int | None) -> DecodedFrame | None:
    """Decode the embedded JPEG if it is large enough. It is much faster, and has the camera's colour rendering."""
    header = open_with_pillow("JPEG", io.BytesIO(raw.extract_thumb().data), max_side_px)
    width, height = header.size
    side = max(width, height)
    is_full_size = side >= _MIN_FULL_SIZE_RATIO * max(size)
    if side > 2 * max(size) or not (is_full_size or (max_side_px and side >= max(max_side_px, _MIN_PREVIEW_SIDE_PX))):
        return None
    preview = header.decode()
    is_already_rotated = metadata.orientation > 4 and (width > height) != (size[0] > size[1])
    metadata = replace(
        preview.metadata,
        orientation=1 if is_already_rotated else metadata.orientation,
        capture_time=metadata.capture_time or preview.metadata.capture_time,
    )
    reduction = 1 if is_full_size else max(size) / side
    original_size = (round(width * reduction), round(height * reduction))
    return DecodedFrame(preview.image, original_size, metadata, preview.reduction * reduction)


def _decode_sensor_data(raw: Any, size: Size, metadata: Metadata, *, is_half_size: bool) -> DecodedFrame:
    image = Image.fromarray(raw.postprocess(half_size=is_half_size, use_camera_wb=True, user_flip=0, gamma=_SRGB_GAMMA))
    reduction = 2 if is_half_size else 1
    # With non-square or diagonal sensor pixels, the output size differs from the header's.
    if any(abs(reduction * actual - declared) >= reduction for actual, declared in zip(image.size, size, strict=True)):
        size = (reduction * image.width, reduction * image.height)
    return DecodedFrame(image, size, metadata, reduction)


def _is_truncated(file: IO[bytes]) -> bool:
    from wwbrowser.imaging.decoders.tiff import is_tiff_truncated

    file.seek(0)
    return file.read(4) in _TIFF_SIGNATURES.values() and is_tiff_truncated(file)


def _read_raw_tags(file: IO[bytes]) -> Tags:
    """Read the tags. rawpy gives a few of them, and only after unpacking the sensor data."""
    file.seek(0)
    header = file.read(1 << 18)
    if header[:2] in _TIFF_SIGNATURES:
        return read_tiff_tags(file)
    if header[4:8] != b"ftyp":
        # These containers store EXIF in a leading JPEG preview.
        return read_tags({"exif": header.partition(b"Exif\0\0")[2]})
    # CR3 stores the main IFD in a CMT1 box, and the EXIF IFD in CMT2.
    main, exif = (read_tags({"exif": header.partition(name)[2]}).exif[MAIN_IFD] for name in (b"CMT1", b"CMT2"))
    return Tags({MAIN_IFD: {**main, **exif}})
