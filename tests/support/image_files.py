"""Builders of image files and their metadata, and pixel comparison."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

FORMAT_SUFFIXES = ["jpg", "png", "webp", "avif", "gif", "bmp", "tif", "ppm", "heic", "jxl"]
METADATA_SUFFIXES = ["jpg", "png", "webp", "avif", "tif", "heic", "jxl"]


def save_image(image, path, **options):
    if path.suffix == ".heic":
        pytest.importorskip("pillow_heif").register_heif_opener()
    if path.suffix == ".jxl":
        return save_jxl(np.asarray(image), path, **options)
    if path.suffix in (".jpg", ".webp", ".avif", ".heic"):
        options.setdefault("quality", 95)
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)
    return path


def build_box(box_type, payload):
    return (len(payload) + 8).to_bytes(4) + box_type + payload


def save_jxl(pixels, path, exif=None, icc_profile=None, lossless=False, exact=True):
    options = {"lossless": True} if lossless else {"level": 95}
    data = imagecodecs.jpegxl_encode(pixels, iccprofile=icc_profile, usecontainer=bool(exif), **options)
    if exif:
        # Insert after the signature and ftyp boxes, so that truncation removes pixel data.
        data = data[:32] + build_box(b"Exif", bytes(4) + exif.removeprefix(b"Exif\0\0")) + data[32:]
    path.write_bytes(data)
    return path


def compute_mean_error(actual, expected):
    """Return the mean absolute error in 8-bit levels. `expected` is an image, an RGB colour or a grey level."""
    assert np.ndim(expected) < 3 or actual.shape == expected.shape
    return np.abs(actual.astype(float) - expected).mean()


def apply_inverse_orientation(upright, orientation):
    """Return the pixels that a camera would store for `upright` with the EXIF `orientation`."""
    transposed = upright.swapaxes(0, 1) if orientation > 4 else upright
    flip_axes = {1: (), 2: 1, 3: (0, 1), 4: 0, 5: (), 6: 0, 7: (0, 1), 8: 1}[orientation]
    return np.ascontiguousarray(np.flip(transposed, flip_axes))


def build_basic_exif(orientation=1, capture_time=None):
    tags = Image.Exif()
    tags[Base.Orientation] = orientation
    if capture_time is not None:
        tags[IFD.Exif] = {Base.DateTimeOriginal: capture_time}
    return tags.tobytes()


def build_exif(gps=False, **values):
    """Return an EXIF block. The keys of `values` are member names of `PIL.ExifTags.Base`."""
    tags = Image.Exif()
    for name, value in values.items():
        (tags if Base[name] < Base.ExposureTime else tags.get_ifd(IFD.Exif))[Base[name]] = value
    if gps:
        tags.get_ifd(IFD.GPSInfo).update({GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (10.0, 0.0, 0.0)})
    return tags.tobytes()


def build_xmp(body):
    namespaces = {"xmp": "xap", "exif": "exif", "tiff": "tiff", "photoshop": "photoshop"}
    declarations = " ".join(f'xmlns:{key}="http://ns.adobe.com/{name}/1.0/"' for key, name in namespaces.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description {declarations} xmlns:dc="http://purl.org/dc/elements/1.1/">{body}'
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def build_rgb_profile(*, is_permuted=False, gamma=2.2):
    """Return an ICC profile with the sRGB primaries, in the order green, blue, red if `is_permuted`."""
    red, green, blue = (0.64, 0.33, 1.0), (0.3, 0.6, 1.0), (0.15, 0.06, 1.0)
    primaries = (*green, *blue, *red) if is_permuted else (*red, *green, *blue)
    return imagecodecs.cms_profile("rgb", whitepoint=(0.3127, 0.329, 1.0), primaries=primaries, gamma=gamma)


def linearise_srgb(pixels):
    signal = pixels / 255
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def build_png_chunk(chunk_type, payload):
    return struct.pack(">I", len(payload)) + chunk_type + payload + struct.pack(">I", zlib.crc32(chunk_type + payload))
