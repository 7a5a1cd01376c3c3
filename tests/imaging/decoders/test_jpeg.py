"""JPEG files that Pillow alone cannot decode."""

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from support.image_files import apply_inverse_orientation, build_basic_exif, compute_mean_error, save_image

from wwbrowser.core.errors import PictureError
from wwbrowser.imaging import load_image, read_image
from wwbrowser.imaging.decoders import jpeg
from wwbrowser.imaging.metadata.containers import START_OF_SCAN, iterate_jpeg_segments

ENCODER_OPTIONS = [{}, {"progressive": True}, {"optimize": True}, {"restart_marker_rows": 1}]


@pytest.fixture
def noisy_pixels(rgb_pixels):
    return (rgb_pixels + np.random.default_rng(0).normal(0, 8, rgb_pixels.shape)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("options", ENCODER_OPTIONS)
@pytest.mark.parametrize(("missing_count", "padding"), [(1, b""), (2, b""), (2, bytes(500))])
def test_jpeg_without_end_marker_decodes_identically(noisy_pixels, tmp_path, options, missing_count, padding):
    path = save_image(noisy_pixels, tmp_path / "a.jpg", **options)
    expected = load_image(path), read_image(path, 24).pixels
    path.write_bytes(path.read_bytes()[:-missing_count] + padding)
    assert np.array_equal(load_image(path), expected[0])
    assert np.array_equal(read_image(path, 24).pixels, expected[1])


@pytest.mark.parametrize("options", ENCODER_OPTIONS)
def test_jpeg_with_truncated_scan_data_is_rejected(noisy_pixels, tmp_path, options):
    path = save_image(noisy_pixels, tmp_path / "a.jpg", **options)
    data = path.read_bytes()
    scan_starts = [start for marker, start, _ in iterate_jpeg_segments(data) if marker == START_OF_SCAN]
    marker_starts = [index for index in range(scan_starts[0], len(data) - 2) if data[index] == 0xFF and data[index + 1]]
    for length in [*marker_starts, *range(scan_starts[0], len(data) - 20, 97)]:
        path.write_bytes(data[:length])
        with pytest.raises(PictureError, match="cut off"):
            load_image(path)


@pytest.mark.parametrize(("bit_depth", "lossless"), [(12, False), (12, True), (16, True)])
@pytest.mark.parametrize("channels", [slice(3), slice(1)])
def test_high_bit_depth_jpeg_decodes_unless_truncated(rgb_pixels, tmp_path, bit_depth, lossless, channels):
    samples = (
        (apply_inverse_orientation(rgb_pixels[..., channels], 6) / 255 * (2**bit_depth - 1)).round().astype(np.uint16)
    )
    data = imagecodecs.jpeg8_encode(samples, level=95, bitspersample=bit_depth, lossless=lossless)
    tags = build_basic_exif(6)
    path = tmp_path / "a.jpg"
    path.write_bytes(data[:2] + b"\xff\xe1" + (len(tags) + 2).to_bytes(2) + tags + data[2:])
    assert compute_mean_error(load_image(path), np.broadcast_to(rgb_pixels[..., channels], rgb_pixels.shape)) < 1
    path.write_bytes(data[: len(data) * 3 // 4])
    with pytest.raises(PictureError, match="cut off"):
        load_image(path)


def test_lossless_jpeg_downscales_like_png(rgb_pixels, tmp_path):
    (tmp_path / "a.jpg").write_bytes(imagecodecs.jpeg8_encode(rgb_pixels, lossless=True))
    expected = read_image(save_image(rgb_pixels, tmp_path / "a.png"), 24).pixels
    assert compute_mean_error(read_image(tmp_path / "a.jpg", 24).pixels, expected) < 1


@pytest.mark.parametrize("options", [{"subsampling": 0}, {"subsampling": 2}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize(("mode", "size"), [("RGB", (1203, 1107)), ("L", (640, 481)), ("CMYK", (640, 481))])
def test_progressive_file_is_reduced_to_the_same_pixels_from_fewer_bytes(
    tmp_path, monkeypatch, noisy_pixels, options, mode, size
):
    path = tmp_path / "a.jpg"
    Image.fromarray(noisy_pixels).resize(size, Image.Resampling.NEAREST).convert(mode).save(
        path, progressive=True, **options
    )
    with path.open("rb") as file:
        assert len(jpeg._drop_luma_detail(file, size, 60)) < 0.9 * path.stat().st_size
        assert jpeg._drop_luma_detail(file, size, 200) is None
    actual = read_image(path, 60).pixels
    monkeypatch.setattr(jpeg, "_drop_luma_detail", lambda *_: None)
    assert np.array_equal(actual, read_image(path, 60).pixels)


def test_truncated_progressive_file_is_refused_at_reduced_size(tmp_path, noisy_pixels):
    Image.fromarray(noisy_pixels).resize((640, 480)).save(path := tmp_path / "a.jpg", progressive=True)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(PictureError, match="cut off"):
        read_image(path, 60)
