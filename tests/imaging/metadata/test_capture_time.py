"""Extraction of the capture time from EXIF, XMP, IPTC and PNG text."""

from datetime import datetime

import numpy as np
import pytest
import tifffile
from PIL import PngImagePlugin
from support.image_files import METADATA_SUFFIXES, build_basic_exif, build_exif, build_xmp, save_image

from wwbrowser.imaging import read_image

TIMESTAMP = "2003:05:04 10:20:30"


@pytest.mark.parametrize("suffix", METADATA_SUFFIXES)
def test_capture_time_is_read_from_every_format(rgb_pixels, tmp_path, suffix):
    path = save_image(rgb_pixels, tmp_path / f"a.{suffix}", exif=build_basic_exif(capture_time="2019:07:04 18:30:05"))
    assert read_image(path).capture_time == datetime(2019, 7, 4, 18, 30, 5)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tif", "heic", "jxl"])
@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"DateTimeDigitized": TIMESTAMP}, "2003-05-04T10:20:30"),
        ({"DateTimeOriginal": "0000:00:00 00:00:00", "DateTimeDigitized": TIMESTAMP}, "2003-05-04T10:20:30"),
        ({"DateTimeOriginal": TIMESTAMP, "DateTimeDigitized": "2020:01:01 00:00:00"}, "2003-05-04T10:20:30"),
        ({"DateTimeOriginal": TIMESTAMP, "SubsecTimeOriginal": "05"}, "2003-05-04T10:20:30.05"),
        ({"DateTimeOriginal": TIMESTAMP, "OffsetTimeOriginal": "-03:30"}, "2003-05-04T10:20:30-03:30"),
        ({"DateTimeOriginal": TIMESTAMP, "OffsetTimeOriginal": "   :  "}, "2003-05-04T10:20:30"),
    ],
)
def test_capture_time_is_parsed_from_exif_tags(rgb_pixels, tmp_path, suffix, tags, expected):
    path = save_image(rgb_pixels, tmp_path / f"a.{suffix}", exif=build_exif(**tags))
    assert read_image(path).capture_time == datetime.fromisoformat(expected)


@pytest.mark.parametrize("timestamp", [None, "0000:00:00 00:00:00", "    :  :     :  :  ", "2019:02:31 00:00:00"])
def test_missing_or_invalid_capture_time_is_none(rgb_pixels, tmp_path, timestamp):
    assert (
        read_image(
            save_image(rgb_pixels, tmp_path / "a.jpg", exif=build_basic_exif(capture_time=timestamp))
        ).capture_time
        is None
    )


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<exif:DateTimeOriginal>2003-05-04T10:20:30.5+02:00</exif:DateTimeOriginal>",
            "2003-05-04T08:20:30.5Z",
        ),
        ("<photoshop:DateCreated>2003-05-04</photoshop:DateCreated>", "2003-05-04T00:00"),
        ("<xmp:CreateDate>2003-05-04T10:20Z</xmp:CreateDate>", "2003-05-04T10:20Z"),
        ("<xmp:ModifyDate>2003-05-04T10:20Z</xmp:ModifyDate>", None),
        ("<xmp:CreateDate>unclosed", None),
    ],
)
def test_capture_time_is_parsed_from_xmp(rgb_pixels, tmp_path, suffix, body, expected):
    capture_time = read_image(save_image(rgb_pixels, tmp_path / f"a.{suffix}", xmp=build_xmp(body))).capture_time
    assert capture_time == (expected and datetime.fromisoformat(expected))


def test_utc_offset_is_read_from_xmp_if_missing_in_exif(rgb_pixels, tmp_path):
    xmp = build_xmp("<xmp:CreateDate>2003-05-04T10:20:30+02:00</xmp:CreateDate>")
    path = save_image(rgb_pixels, tmp_path / "a.jpg", exif=build_exif(DateTimeOriginal=TIMESTAMP), xmp=xmp)
    assert read_image(path).capture_time.isoformat() == "2003-05-04T10:20:30+02:00"


def test_capture_time_is_parsed_from_tiff_iptc(rgb_pixels, tmp_path):
    iptc = b"\x1c\x02\x37\0\x0820030504\x1c\x02\x3c\0\x0b102030+0100\0\0\0"
    tifffile.imwrite(tmp_path / "a.tif", rgb_pixels, extratags=[(33723, "I", 8, np.frombuffer(iptc, "<u4").tolist())])
    assert read_image(tmp_path / "a.tif").capture_time.isoformat() == "2003-05-04T10:20:30+01:00"


@pytest.mark.parametrize("text", ["Sun, 04 May 2003 10:20:30 +0000", "2003-05-04T10:20:30Z"])
@pytest.mark.parametrize("keyword", ["Creation Time", "exif:DateTimeOriginal"])
def test_capture_time_is_parsed_from_png_text(rgb_pixels, tmp_path, keyword, text):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(keyword, text)
    path = save_image(rgb_pixels, tmp_path / "a.png", pnginfo=chunks)
    assert read_image(path).capture_time.isoformat() == "2003-05-04T10:20:30+00:00"


def test_exif_modification_time_is_used_only_with_make_tag(rgb_pixels, tmp_path):
    assert (
        read_image(save_image(rgb_pixels, tmp_path / "a.jpg", exif=build_exif(DateTime=TIMESTAMP))).capture_time is None
    )
    path = save_image(rgb_pixels, tmp_path / "a.jpg", exif=build_exif(DateTime=TIMESTAMP, Make="Example"))
    assert read_image(path).capture_time == datetime(2003, 5, 4, 10, 20, 30)
