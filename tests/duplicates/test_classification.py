"""End-to-end classification of matches, which decides the files that are removed by default."""

import io
import shutil

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin
from support import duplicate_factory
from support.image_factory import make_random_image
from support.image_files import apply_inverse_orientation, build_exif, build_rgb_profile, build_xmp

import wwbrowser as ww

CAPTURE_TIME = "2020:06:01 10:00:00"
KEYWORD_XML = "<dc:subject><rdf:Bag><rdf:li>roof</rdf:li></rdf:Bag></dc:subject>"


def load_pil_image(path):
    return Image.fromarray(ww.load_image(path))


@pytest.mark.parametrize("quality", [30, 60, 85])
@pytest.mark.parametrize(
    ("scale", "resample"), [(1, 0), (0.7, Image.LANCZOS), (0.5, Image.BICUBIC), (0.3, Image.BILINEAR)]
)
def test_reduced_or_recompressed_file_is_copy(photo, write_file, classify_files, quality, scale, resample):
    original = load_pil_image(
        write_file("original.jpg", photo, day=5, exif=build_exif(gps=True, DateTimeOriginal=CAPTURE_TIME))
    )
    write_file("mail.jpg", original.resize([round(side * scale) for side in photo.size], resample), quality=quality)
    assert classify_files() == {"original.jpg": "keep", "mail.jpg": "copy"}


@pytest.mark.parametrize("orientation", [3, 6])
def test_reduction_with_applied_orientation_is_copy(photo, write_file, classify_files, orientation):
    stored = Image.fromarray(apply_inverse_orientation(np.asarray(photo), orientation))
    original = load_pil_image(write_file("original.jpg", stored, exif=build_exif(Orientation=orientation)))
    write_file("mail.jpg", original.resize((320, 213)), quality=80)
    assert classify_files() == {"original.jpg": "keep", "mail.jpg": "copy"}


@pytest.mark.parametrize(
    ("name", "options"), [("pasted.png", {}), ("pasted.bmp", {}), ("resaved.jpg", {"quality": 98})]
)
def test_format_conversion_is_copy_of_its_source(photo, write_file, classify_files, name, options):
    write_file(name, load_pil_image(write_file("camera.jpg", photo, day=9, quality=80)), **options)
    assert classify_files() == {"camera.jpg": "keep", name: "copy"}


@pytest.mark.parametrize(
    ("name", "options"), [("big.jpg", {"quality": 70}), ("big.jpg", {"quality": 95}), ("big.png", {})]
)
@pytest.mark.parametrize("scale", [1.3, 2])
def test_enlargement_does_not_replace_its_source(photo, write_file, classify_files, name, options, scale):
    original = load_pil_image(write_file("original.jpg", photo, day=9))
    write_file(name, original.resize([round(side * scale) for side in photo.size]), **options)
    assert classify_files() == {"original.jpg": "keep", name: "similar: is an enlargement"}


def test_larger_file_of_lower_quality_is_copy_of_original(photo, write_file, classify_files):
    degraded = load_pil_image(
        write_file("bloated.jpg", load_pil_image(write_file("original.jpg", photo, day=9, quality=85)), quality=40)
    )
    write_file("bloated.jpg", degraded, quality=100)
    assert classify_files() == {"original.jpg": "keep", "bloated.jpg": "copy"}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("scale", [1, 0.6])
def test_small_retouch_is_classified_as_similar(photo, write_file, classify_files, seed, scale):
    photo = photo.resize((1920, 1280))
    pixels, rng = ww.load_image(write_file("a.jpg", photo, quality=95)), np.random.default_rng(seed)
    y, x = rng.integers(20, 1200, 2)
    spot = pixels[y : y + 8, x : x + 8]
    spot[:] = (spot + np.int16(25 if spot.mean() < 128 else -25)).clip(0, 255)
    write_file("b.jpg", Image.fromarray(pixels).resize([round(side * scale) for side in photo.size]), quality=85)
    assert classify_files() == {"a.jpg": "keep", "b.jpg": "similar: has other pixels"}


@pytest.mark.parametrize("name", ["b.png", "b.jpg"])
def test_changed_digit_is_classified_as_similar(write_file, classify_files, name):
    pages = [duplicate_factory.make_text_page(0).resize((1240, 1754)) for _ in range(2)]
    for page, total in zip(pages, ("130", "180"), strict=True):
        ImageDraw.Draw(page).text((200, 1650), f"Total {total}", "black", ImageFont.load_default(14))
    write_file("a.png", pages[0])
    write_file(name, pages[1], day=1, quality=80)
    assert sorted(classify_files().values()) == ["keep", "similar: has other pixels"]


def test_different_words_on_black_are_not_removable(write_file, tmp_path):
    for word in ("focus", "relax", "begin"):
        image = Image.new("RGB", (3840, 2160))
        ImageDraw.Draw(image).text((1920, 1080), word, "white", ImageFont.load_default(96), "mm")
        write_file(f"{word}.png", image)
    with ww.Collection(tmp_path / "images") as collection:
        groups = collection.duplicates()
    assert groups
    assert [path for group in groups for path in group.removable] == []


@pytest.mark.parametrize(
    "edit",
    [
        duplicate_factory.crop_image,
        duplicate_factory.brighten_image,
        duplicate_factory.mirror_image,
        duplicate_factory.rotate_image,
    ],
)
def test_edited_file_is_classified_as_similar(photo, write_file, classify_files, edit):
    write_file("b.jpg", edit(load_pil_image(write_file("a.jpg", photo, quality=95)), np.random.default_rng(0)), day=1)
    assert classify_files()["b.jpg"].startswith("similar")


@pytest.mark.parametrize("has_subseconds", [True, False])
def test_burst_frames_are_classified_as_similar(write_file, classify_files, has_subseconds, make_photo):
    for index in range(4):
        tags = {"SubsecTimeOriginal": f"{10 + 20 * index}"} if has_subseconds else {}
        write_file(f"{index}.jpg", make_photo(index), exif=build_exif(DateTimeOriginal=CAPTURE_TIME, **tags))
    reason = "taken at another time" if has_subseconds else "has detail of its own"
    assert sorted(classify_files().values()) == ["keep", *[f"similar: {reason}"] * 3]


def test_same_instant_in_another_time_zone_is_copy(photo, write_file, classify_files):
    original = load_pil_image(
        write_file("a.jpg", photo, exif=build_exif(DateTimeOriginal=CAPTURE_TIME, OffsetTimeOriginal="+02:00"))
    )
    tags = build_exif(DateTimeOriginal="2020:06:01 08:00:00", OffsetTimeOriginal="+00:00")
    write_file("b.jpg", original.resize((320, 213)), exif=tags)
    assert classify_files() == {"a.jpg": "keep", "b.jpg": "copy"}


@pytest.mark.parametrize(
    ("options", "category"),
    [
        ({"exif": build_exif(gps=True)}, "a GPS position"),
        ({"exif": build_exif(DateTimeOriginal=CAPTURE_TIME)}, "a date"),
        ({"exif": build_exif(Artist="me")}, "metadata"),
        ({"xmp": build_xmp("<xmp:Rating>5</xmp:Rating>")}, "a rating"),
        ({"xmp": build_xmp(KEYWORD_XML)}, "keywords"),
        ({"xmp": b"<unparsed"}, "metadata"),
        ({"comment": "Grandmother's house"}, "metadata"),
        ({"extra": b"\xff\xeb\0\x08JUMBF!"}, "embedded data"),
    ],
)
def test_file_with_exclusive_metadata_is_retained(photo, write_file, classify_files, options, category):
    untagged = write_file("bare.jpg", photo)
    write_file("tagged.jpg", photo, day=30, **options)
    assert classify_files() == {"tagged.jpg": "keep", "bare.jpg": "copy"}
    write_file("tagged.jpg", load_pil_image(untagged).resize((320, 213)), day=30, **options)
    assert classify_files() == {"bare.jpg": "keep", "tagged.jpg": f"similar: alone has {category}"}


def test_files_with_different_keywords_are_both_retained(photo, write_file, classify_files):
    write_file("a.jpg", photo, xmp=build_xmp(KEYWORD_XML))
    write_file("b.jpg", photo, day=1, xmp=build_xmp(KEYWORD_XML.replace("roof", "wall")))
    assert classify_files() == {"a.jpg": "keep", "b.jpg": "similar: alone has keywords"}


def test_files_with_png_text_or_embedded_video_are_retained(photo, write_file, classify_files):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("parameters", "a city at night, seed 7")
    still = write_file("still.jpg", photo)
    write_file("motion.jpg", still.read_bytes() + b"\0\0\0\x14ftypmp42", day=1)
    write_file("prompt.png", load_pil_image(still), day=2, pnginfo=chunks)
    labels = classify_files()
    assert labels.pop("still.jpg") == "copy"
    assert sorted(label.partition(":")[0] for label in labels.values()) == ["keep", "similar"]


def test_srgb_export_is_copy_of_wide_gamut_file(photo, write_file, classify_files):
    wide = write_file("wide.png", photo.resize((320, 213)), icc_profile=build_rgb_profile(gamma=2.0))
    write_file("srgb.png", load_pil_image(wide))
    assert classify_files() == {"wide.png": "keep", "srgb.png": "copy"}


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "tif"])
def test_files_with_different_later_frames_are_similar(photo, write_file, classify_files, suffix, make_photo):
    first, second, third = (make_photo(0, kind).resize((200, 130)) for kind in ("cities", "reefs", "deserts"))
    options = {"save_all": True, "lossless": True}
    animation = write_file(f"moving.{suffix}", first, append_images=[second], **options)
    write_file("still.png", load_pil_image(animation), day=-1)
    assert classify_files() == {animation.name: "keep", "still.png": "similar: has fewer frames"}
    write_file("still.png", b"")
    write_file(f"other.{suffix}", first, day=1, append_images=[third], **options)
    assert sorted(classify_files().values()) == ["keep", "similar: has other frames"]


def test_multi_page_tiff_with_other_compression_is_copy(photo, write_file, classify_files, make_photo):
    options = {"save_all": True, "append_images": [make_photo(0, "reefs")]}
    for name, compression in (("a.tif", "raw"), ("a (1).tif", "tiff_lzw")):
        photo.save(buffer := io.BytesIO(), "TIFF", compression=compression, **options)
        write_file(name, buffer.getvalue())
    assert classify_files() == {"a.tif": "keep", "a (1).tif": "copy"}


def test_flattened_alpha_is_classified_as_similar(photo, write_file, classify_files):
    cut_out = photo.convert("RGBA")
    cut_out.paste((0, 0, 0, 0), (0, 0, 100, 100))
    write_file("flat.png", load_pil_image(write_file("cut out.png", cut_out, day=1)))
    assert sorted(classify_files().values()) == ["keep", "similar: has other pixels"]


@pytest.mark.parametrize("encode", [imagecodecs.png_encode, imagecodecs.jpegxl_encode, imagecodecs.tiff_encode])
def test_8_bit_export_is_copy_of_16_bit_file(photo, write_file, classify_files, encode):
    low_bits = np.random.default_rng(0).integers(-50, 50, (*photo.size[::-1], 3))
    samples = (np.asarray(photo, int) * 257 + low_bits).clip(0, 65535).astype(np.uint16)
    write_file("shallow.png", load_pil_image(write_file("deep (1).png", encode(samples), day=1)))
    assert classify_files() == {"deep (1).png": "keep", "shallow.png": "copy"}


def test_16_bit_files_with_different_low_bits_are_both_retained(photo, write_file, classify_files):
    for offset in (0, 1):
        tifffile.imwrite(buffer := io.BytesIO(), np.asarray(photo) // 2 * np.uint16(257) + offset + 16384)
        write_file(f"{offset}.tif", buffer.getvalue(), day=offset)
    assert classify_files() == {"0.tif": "keep", "1.tif": "similar: has over 8 bits"}


def test_file_outside_collection_is_ranked_by_quality_and_protected(photo, write_file, classify_files, tmp_path):
    small = write_file("small.jpg", load_pil_image(write_file("../nas/original.jpg", photo)).resize((300, 200)))
    (small.parent / "archive").symlink_to(tmp_path / "nas")
    assert classify_files() == {"archive/original.jpg": "keep", "small.jpg": "copy"}
    shutil.copy(tmp_path / "nas/original.jpg", small)
    assert classify_files() == {
        "small.jpg": "keep",
        "archive/original.jpg": "identical: lies outside the collection",
    }


def test_copy_of_similar_file_uses_it_as_reference(photo, write_file, classify_files, tmp_path):
    mirrored = load_pil_image(
        write_file(
            "mirrored.jpg",
            duplicate_factory.mirror_image(load_pil_image(write_file("a.jpg", photo, quality=95)), None),
            day=1,
        )
    )
    write_file("small.jpg", mirrored.resize((320, 213)))
    assert classify_files() == {"a.jpg": "keep", "mirrored.jpg": "similar: has other pixels", "small.jpg": "copy"}
    with ww.Collection(tmp_path / "images") as collection:
        assert collection.duplicates()[0].compared_with[collection.folder / "small.jpg"].name == "mirrored.jpg"


@pytest.mark.parametrize(("day", "expected"), [(1, "copy"), (-1, "similar: may be the original")])
def test_mtime_decides_between_files_of_equal_detail(write_file, classify_files, day, expected):
    write_file("large.png", Image.fromarray(make_random_image(0, (240, 320))))
    write_file("small.jpg", Image.fromarray(make_random_image(0, (120, 160))), day=day)
    assert classify_files() == {"large.png": "keep", "small.jpg": expected}
