"""Extraction from images of every format and of extreme sizes."""

import shutil

import pytest
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww


@pytest.mark.parametrize("size", [(1, 1), (2, 3000), (3000, 1), (7, 5)])
def test_image_of_extreme_size_ranks_first_for_its_pixels(image_directory, size):
    path = save_pixels(image_directory / "extreme.png", make_random_image(1, size))
    with ww.Collection(image_directory) as collection:
        assert collection.search(ww.load_image(path), top=1)[0].path == path


@pytest.mark.worker_processes
def test_update_indexes_every_public_format(real_data_directory):
    directory = real_data_directory / "formats"
    with ww.Collection(directory) as collection:
        assert collection.update().skipped == []
        assert len(collection) == sum(path.is_file() for path in directory.rglob("*")) > 0


def test_exif_orientations_of_one_image_match_each_other(real_data_directory, tmp_path):
    for orientation in range(9):
        shutil.copy(real_data_directory / f"formats/exif-orientation-examples/Landscape_{orientation}.jpg", tmp_path)
    for path in sorted((real_data_directory / "corel1k/mountains").iterdir())[:30]:
        shutil.copy(path, tmp_path)
    with ww.Collection(tmp_path) as collection:
        hits = collection.search(tmp_path / "Landscape_6.jpg", 8)
    assert {hit.path.name for hit in hits} == {f"Landscape_{i}.jpg" for i in range(9) if i != 6}
