import struct
import zlib

import pytest
from PIL.PngImagePlugin import PngInfo
from support.described_files import build_exif, build_xmp, save_described_image

from wwbrowser.imaging.metadata.details import FileDetails
from wwbrowser.imaging.reader import read_details


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tif", "heic"])
def test_every_format_gives_exif_and_xmp_details(tmp_path, suffix):
    xmp = build_xmp('xmp:Rating="4"', "Am Zürichsee", dc_subject=["dog", "Zürich"])
    options = {"exif": build_exif(), "xmp": xmp}
    if suffix == "heic":
        pytest.importorskip("pillow_heif").register_heif_opener()
    elif suffix == "png":
        (text := PngInfo()).add_itxt("XML:com.adobe.xmp", xmp.decode())
        options["pnginfo"] = text
    elif suffix == "tif":
        options = {"exif": build_exif(XMLPacket=xmp)}
    details = read_details(save_described_image(tmp_path / f"a.{suffix}", **options))
    assert details == FileDetails(
        "", "Am Zürichsee", ("dog", "Zürich"), 4, "FUJIFILM X100V", "XF23mmF2 R", 0.004, 2.8, 400, 23
    )
    assert details.exposure == "1/250 s · f/2.8 · ISO 400 · 23 mm"


def test_png_text_after_pixels_is_read(tmp_path):
    data, chunk = (path := save_described_image(tmp_path / "a.png")).read_bytes(), b"tEXtDescription\0late"
    path.write_bytes(
        data[:-12] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[-12:]
    )
    assert read_details(path).caption == "late"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_in_either_encoding(tmp_path, encoding):
    iptc = [
        (number, text.encode(encoding)) for number, text in ((5, "Été"), (25, "café"), (25, "mer"), (120, "Au café"))
    ]
    assert read_details(save_described_image(tmp_path / "a.jpg", iptc=iptc))[:3] == ("Été", "Au café", ("café", "mer"))


def test_windows_tags_placeholder_caption_and_repeated_maker(tmp_path):
    keywords = "Köln;dom\0".encode("utf-16-le")
    exif = build_exif(
        "NIKON CORPORATION", "NIKON D850", ImageDescription="OLYMPUS DIGITAL CAMERA  ", XPKeywords=keywords, Rating=3
    )
    details = read_details(save_described_image(tmp_path / "a.jpg", exif=exif))
    assert (details.caption, details.keywords, details.rating, details.camera) == ("", ("Köln", "dom"), 3, "NIKON D850")


@pytest.mark.parametrize(
    "lists",
    [
        {"lr_hierarchicalSubject": ["Animals|Dog"]},
        {"digiKam_TagsList": ["Animals/Dog"], "dc_subject": ["Dog"]},
        {
            "lr_hierarchicalSubject": ["darktable|format|raf", "Animals|Dog"],
            "dc_subject": ["darktable", "format", "raf", "Dog"],
        },
    ],
    ids=["lightroom", "digikam", "darktable"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sidecar_overrides_only_what_it_states(tmp_path, lists, encoding):
    path = save_described_image(tmp_path / "a.jpg", xmp=build_xmp('xmp:Rating="5"', "caption", dc_subject=["old"]))
    (sidecar := tmp_path / "a.xmp").write_text(build_xmp('xmp:Rating="-1"', **lists).decode(), encoding)
    details = read_details(path, [sidecar])
    assert (sorted(details.keywords), details.rating, details.caption) == (["Animals", "Dog"], -1, "caption")


@pytest.mark.parametrize(
    "data", [b"", b"<x", b"\xff\xfe\0", build_xmp('xmp:Rating="NaN"'), b"<?xml version='1.0' encoding='x'?><a/>"]
)
def test_damaged_sidecar_is_ignored(tmp_path, data):
    (sidecar := tmp_path / "a.xmp").write_bytes(data)
    assert (
        read_details(save_described_image(tmp_path / "a.jpg", xmp=build_xmp('xmp:Rating="2"')), [sidecar]).rating == 2
    )
