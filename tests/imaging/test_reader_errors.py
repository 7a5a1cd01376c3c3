"""The reasons reported for files that cannot be read."""

import os
import struct
import sys

import pytest
from support.image_files import FORMAT_SUFFIXES, build_png_chunk, save_image

from wwbrowser.core.errors import PictureError
from wwbrowser.imaging import estimate_decoding_bytes, load_image
from wwbrowser.imaging.decoders import base


def get_error_reason(path):
    with pytest.raises(PictureError) as error_info:
        load_image(path)
    assert error_info.value.path == path
    return error_info.value.reason


@pytest.mark.parametrize("suffix", FORMAT_SUFFIXES)
@pytest.mark.parametrize("retained_fraction", [0.1, 0.5, 0.9])
def test_load_image_rejects_truncated_file(rgb_pixels, tmp_path, suffix, retained_fraction):
    path = save_image(rgb_pixels, tmp_path / f"a.{suffix}")
    os.truncate(path, int(path.stat().st_size * retained_fraction))
    assert get_error_reason(path).endswith("file is cut off or damaged")


@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate"])
def test_load_image_rejects_tiff_with_corrupt_pixel_data(rgb_pixels, tmp_path, compression):
    path = save_image(rgb_pixels, tmp_path / "a.tif", compression=compression)
    data = path.read_bytes()
    path.write_bytes(data[:8] + b"\xff" * 500 + data[508:])
    assert get_error_reason(path) == "the TIFF file is cut off or damaged"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", "the file is empty"),
        (b"BMW service notes, March and April", "not a picture in a supported format"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture in a supported format"),
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "not a picture in a supported format"),
    ],
)
def test_load_image_rejects_non_image_file(tmp_path, data, expected):
    (tmp_path / "a.jpg").write_bytes(data)
    assert get_error_reason(tmp_path / "a.jpg") == expected
    assert estimate_decoding_bytes(tmp_path / "a.jpg", 384) == 0


def test_load_image_rejects_missing_file_directory_and_invalid_path(tmp_path):
    assert get_error_reason(tmp_path / "missing.jpg") == "the file does not exist"
    assert get_error_reason(tmp_path) == "this is a folder, not a picture"
    assert get_error_reason("a\0.jpg") == "the file cannot be read"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_load_image_rejects_pipe_and_symlink_loop_without_blocking(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    assert get_error_reason(tmp_path / "a.jpg") == "this is a pipe or device, not a picture"
    assert estimate_decoding_bytes(tmp_path / "a.jpg", 384) == 0
    (tmp_path / "b.jpg").symlink_to("b.jpg")
    assert get_error_reason(tmp_path / "b.jpg").startswith("the file cannot be read: ")


def test_load_image_reports_missing_read_permission(rgb_pixels, tmp_path):
    path = save_image(rgb_pixels, tmp_path / "a.jpg")
    path.chmod(0)
    if os.access(path, os.R_OK):
        pytest.skip("this user can read every file")
    assert get_error_reason(path) == "there is no permission to read the file"


def test_load_image_rejects_oversized_image_from_header(tmp_path):
    header = build_png_chunk(b"IHDR", struct.pack(">IIBBBBB", 50_000, 40_000, 8, 2, 0, 0, 0))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + build_png_chunk(b"IDAT", b""))
    expected = "the picture is too large: 50,000 × 40,000 pixels, and the limit is 300 megapixels"
    assert get_error_reason(tmp_path / "a.png") == expected
    assert estimate_decoding_bytes(tmp_path / "a.png", 384) == 0


@pytest.mark.parametrize("suffix", FORMAT_SUFFIXES)
@pytest.mark.parametrize("width", [96, 91])
def test_size_limit_error_reports_image_size_for_every_format(rgb_pixels, tmp_path, monkeypatch, suffix, width):
    monkeypatch.setattr(base, "MAX_PIXEL_COUNT", 1000)
    assert f"too large: {width} × 64" in get_error_reason(save_image(rgb_pixels[:, :width], tmp_path / f"a.{suffix}"))


@pytest.mark.parametrize(
    ("signature", "module", "package"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "pillow_heif", "pillow-heif"),
        (b"FUJIFILMCCD-RAW ", "rawpy", "rawpy"),
    ],
)
def test_missing_decoder_error_names_package_to_install(tmp_path, monkeypatch, signature, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / "a").write_bytes(signature)
    assert get_error_reason(tmp_path / "a").endswith(f"pip install {package}")
