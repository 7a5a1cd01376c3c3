import os

import numpy as np
import pytest
from support import duplicate_factory
from support.image_factory import save_pixels

import wwbrowser as ww
from wwbrowser.duplicates.detector import find_duplicates
from wwbrowser.duplicates.retention_policy import explain_preference


def test_older_original_is_preferred_to_slightly_larger_edit(scene, tmp_path, find_group_names):
    edit = save_pixels(tmp_path / "edit.jpg", duplicate_factory.mirror_image(scene, None), quality=90)
    for name, quality, mtime_s in (("original.jpg", 85, 2000), ("rough.jpg", 30, 1000)):
        os.utime(save_pixels(tmp_path / name, scene, quality=quality), (mtime_s, mtime_s))
    assert edit.stat().st_size > (tmp_path / "original.jpg").stat().st_size
    assert find_group_names(tmp_path) == [["original.jpg", "edit.jpg", "rough.jpg"]]
    with ww.Collection(tmp_path) as collection:
        duplicates = find_duplicates(collection.service.load_context())
    assert explain_preference(*duplicates.groups[0][:2]) == "oldest"


def test_files_are_ordered_by_real_file_then_pixels_then_lossless_then_age(scene, tmp_path, find_group_names):
    image_directory = tmp_path / "images"
    save_pixels(image_directory / "a-small.png", scene.reduce(2))
    save_pixels(image_directory / "b-rough.jpg", scene, quality=60)
    save_pixels(image_directory / "c-fine.jpg", scene, quality=100, subsampling=0)
    save_pixels(image_directory / "d-new.png", scene)
    os.utime(save_pixels(image_directory / "e-old.png", scene), (1000, 1000))
    (image_directory / "0-link.png").symlink_to(
        save_pixels(tmp_path / "large.png", scene.resize(np.multiply(scene.size, 2)))
    )
    assert find_group_names(image_directory) == [
        ["e-old.png", "d-new.png", "c-fine.jpg", "b-rough.jpg", "a-small.png", "0-link.png"]
    ]


@pytest.mark.parametrize(
    "name",
    [
        "IMG_7 (1).jpg",
        "IMG_7 - Copy.jpg",
        "Copy of IMG_7.jpg",
        "IMG_7-2.jpg",
        "Backup/IMG_7.jpg",
        "IMG_7 - копия.jpg",
    ],
)
def test_identical_file_without_copy_marker_is_retained(photo, write_file, classify_files, name):
    write_file(name, write_file("IMG_7.jpg", photo, day=9).read_bytes())
    assert classify_files() == {"IMG_7.jpg": "keep", name: "identical"}
