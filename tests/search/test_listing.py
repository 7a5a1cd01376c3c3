import numpy as np
import pytest
from PIL import Image, ImageFilter
from support.described_files import build_exif, get_names, save_described_image

import wwbrowser as ww
from wwbrowser.indexing.sharpness import compute_sharpness


def blur_image(pixels, radius_px):
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(radius_px)))


def test_sharpness_falls_with_blur_but_not_with_exposure(scene_directory):
    pixels = ww.load_image(min(scene_directory.glob("cities/*")))
    values = [compute_sharpness(blur_image(pixels, radius_px)) for radius_px in (0, 0.4, 0.8, 2)]
    assert values == sorted(set(values), reverse=True)
    assert compute_sharpness(pixels // 2) == pytest.approx(values[0], rel=0.05)
    assert compute_sharpness(pixels[:1]) == 0


def test_burst_cover_is_sharpest_shot_unless_another_is_picked(image_directory, scene_directory):
    pixels = ww.load_image(min(scene_directory.glob("cities/*")))
    for index, radius_px in enumerate((0.5, 0.6, 0, 0.4)):
        exif = build_exif(taken=f"2024:05:31 10:00:0{index}")
        save_described_image(
            image_directory / f"{index}.jpg", pixels=blur_image(pixels, radius_px), exif=exif, quality=95
        )
    with ww.Collection(image_directory) as collection:
        cover = collection.search(fold_bursts=True)[0]
        assert (cover.path.name, cover.folded) == ("2.jpg", 3)
        collection.set_flag("2.jpg", "reject")
        assert get_names(collection.search(fold_bursts=True, top=1)) == ["3.jpg"]
        collection.set_flag("1.jpg", "pick")
        assert get_names(collection.search(fold_bursts=True, top=1)) == ["1.jpg"]
