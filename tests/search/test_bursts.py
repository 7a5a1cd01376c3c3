from dataclasses import replace

import numpy as np
import pytest
from support.image_factory import make_random_image, save_pixels
from support.image_files import build_exif

import wwbrowser as ww
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.search.bursts import get_burst_labels
from wwbrowser.search.context import SearchContext


def test_similar_images_form_burst_only_if_captured_within_seconds(indexed_collection):
    context, image_count = indexed_collection.service.context, len(indexed_collection)

    def count_bursts(interval_s):
        snapshot = replace(context.snapshot, capture_times=10**9 + interval_s * np.arange(image_count))
        return len(set(get_burst_labels(SearchContext(context.reader, snapshot), parse_methods(None))))

    assert 12 <= count_bursts(1) < count_bursts(60) == image_count


@pytest.mark.parametrize(("interval_s", "expected_count"), [(0, 1), (2, 4), (60, 12)])
def test_time_lapse_splits_into_bursts_by_interval(image_directory, interval_s, expected_count):
    for index in range(12):
        minute, second = divmod(index * interval_s, 60)
        exif = build_exif(DateTimeOriginal=f"2019:05:04 10:{minute:02}:{second:02}")
        pixels = (make_random_image(0) + np.int16(index // 2) + [index % 2, 0, 0]).clip(0, 255)
        save_pixels(image_directory / "lapse" / f"{index}.png", pixels, exif=exif)
    with ww.Collection(image_directory) as collection:
        assert len(collection.search(subfolder="lapse", fold_bursts=True)) == expected_count
