"""Reference results for the public test images in ../shared/data/formats."""

from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from support.image_files import compute_mean_error

from wwbrowser import imaging
from wwbrowser.imaging import coerce_to_pixels, load_image, read_image

FORMATS_DIRECTORY = Path(__file__).parents[3] / "shared" / "data" / "formats"

OPTIONAL_DECODERS = {".heic": "pillow_heif", ".dng": "rawpy"}

pytestmark = pytest.mark.skipif(not FORMATS_DIRECTORY.is_dir(), reason="needs ../shared/data/formats")


def read_thumbnail(name):
    return read_image(FORMATS_DIRECTORY / name, 64).pixels


def list_files(pattern):
    paths = sorted(FORMATS_DIRECTORY.glob(pattern))
    assert paths
    return paths


def test_read_image_decodes_every_public_file():
    for path in list_files("*/*"):
        assert path.suffix in imaging.SUPPORTED_SUFFIXES
        if path.suffix not in OPTIONAL_DECODERS:
            decoded = read_image(path, 64)
            assert max(decoded.pixels.shape[:2]) == min(64, max(decoded.width, decoded.height)), path


@pytest.mark.parametrize("name", ["Landscape", "Portrait"])
def test_exif_orientation_examples_decode_to_same_image(name):
    thumbnails = [read_thumbnail(f"exif-orientation-examples/{name}_{orientation}.jpg") for orientation in range(9)]
    assert all(compute_mean_error(thumbnail, thumbnails[1]) < 2 for thumbnail in thumbnails)


def test_load_image_matches_libpng_on_pngsuite(capfd):
    for path in list_files("pngsuite/*.png"):
        expected = coerce_to_pixels(imagecodecs.png_decode(path.read_bytes()))
        capfd.readouterr()  # discard libpng's warnings
        assert np.abs(load_image(path).astype(int) - expected).max() <= 2, path


def test_interlaced_png_equals_non_interlaced_png():
    for path in list_files("pngsuite/basi*"):
        assert np.array_equal(load_image(path), load_image(path.with_name("basn" + path.name[4:])))


@pytest.mark.parametrize(
    ("name", "reference_name", "tolerance"),
    [
        *[(f"pillow/hopper.{suffix}", "pillow/hopper.png", 4) for suffix in ("Lab.tif", "avif", "bmp", "gif", "webp")],
        ("pillow/hopper.iccprofile.tif", "pillow/hopper.tif", 2),
        ("pillow/iss634.apng", "pillow/iss634.webp", 2),
        ("pillow/pil_sample_cmyk.jpg", "pillow/tiff_strip_cmyk_jpeg.tif", 4),
        ("pillow/transparent.webp", "pillow/transparent.png", 2),
        ("pillow/16bit.MM.cropped.tif", "pillow/16bit.cropped.tif", 0),
        ("image-tiff/cmyk-3c-16b.tiff", "image-tiff/rgb-3c-16b.tiff", 2),
        ("wide-gamut-tests/P3-sRGB-color-bars.jpg", "wide-gamut-tests/P3-sRGB-color-bars.png", 2),
    ],
)
def test_same_image_matches_across_encodings(name, reference_name, tolerance):
    assert compute_mean_error(read_thumbnail(name), read_thumbnail(reference_name)) <= tolerance


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_gbr_profile_restores_red_background(suffix):
    red, green, blue = read_thumbnail(f"wide-gamut-tests/rgb-to-gbr-test.{suffix}")[1, 32]
    assert red > 230
    assert green < 60
    assert blue < 60


# The expected means come from renderings that a model checked on a contact sheet.
@pytest.mark.parametrize(
    ("name", "size", "mean"),
    [
        ("image-tiff/gradient-3c-32b-float.tiff", (256, 1), (158, 138, 174)),
        ("image-tiff/predictor-3-rgb-f32.tif", (200, 200), (202, 49, 93)),
        ("image-tiff/predictor-3-gray-f32.tif", (200, 200), (128, 128, 128)),
        ("immich/10bit-HDR-P3-nclx.avif", (3681, 5594), (93, 139, 132)),
        ("immich/IMG_2682.heic", (4032, 3024), (73, 86, 91)),
        ("pillow/rot1mir1.avif", (640, 427), (131, 137, 97)),
        ("pillow/multipage.tiff", (10, 10), (0, 128, 0)),
        ("pillow/tiff_16bit_RGBa.tiff", (100, 40), (214, 201, 194)),
        ("sharp/Channel_digital_image_CMYK_color.jpg", (500, 333), (119, 124, 113)),
        ("sharp/prophoto.png", (1, 1), (117, 160, 210)),
        ("tinydng/colorchart.dng", (1734, 1156), (101, 83, 94)),
    ],
)
def test_read_image_returns_expected_size_and_mean_colour(name, size, mean):
    if module := OPTIONAL_DECODERS.get(Path(name).suffix):
        pytest.importorskip(module)
    decoded = read_image(FORMATS_DIRECTORY / name, 64)
    assert (decoded.width, decoded.height) == size
    assert decoded.pixels.mean((0, 1)) == pytest.approx(mean, abs=3)
