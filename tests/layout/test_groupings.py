from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from wwbrowser.core.plot_colours import OTHER_GROUP_COLOUR
from wwbrowser.layout import groupings
from wwbrowser.layout.regions import compute_regions
from wwbrowser.numerics.geometry.point_in_polygon import is_inside_polygon


@pytest.fixture
def images(indexed_collection):
    return indexed_collection.service.load_context().snapshot.select_rows(np.arange(600) % 60)


def test_a_hundred_directories_get_a_hundred_colours_at_any_depth(images):
    images = replace(images, paths=[f"top/{row % 4}/{row % 100}/{row}.jpg" for row in range(600)])
    assert groupings.count_directory_levels(images) == 2
    assert [group.name for group in groupings.group_by_directory(images).groups] == ["0", "1", "2", "3"]
    grouping = groupings.group_by_directory(images, 2)
    assert len({group.colour for group in grouping.groups} - {OTHER_GROUP_COLOUR}) == len(set(grouping.colours)) == 100
    assert all(images.paths[row].startswith(f"top/{group.name}/") for group in grouping.groups for row in group.rows)


@pytest.mark.parametrize(("step_s", "expected_name"), [(3600, "2020-01-01"), (86_400, "2020-01"), (10**6, "2020")])
def test_dates_are_grouped_by_the_shortest_period_that_fits(images, step_s, expected_name):
    start = int(datetime(2020, 1, 1, tzinfo=UTC).timestamp())
    groups = groupings.group_by_date(replace(images, capture_times=start + step_s * np.arange(600))).groups
    assert groups[0].name == expected_name
    assert np.array_equal(np.concatenate([group.rows for group in groups]), np.arange(600))


def test_colours_get_their_basic_names(images):
    colours = {
        "Red": 0xD01020,
        "Orange": 0xFF8C00,
        "Yellow": 0xF0E020,
        "Green": 0x208030,
        "Blue": 0x87B5EB,
        "Purple": 0x602090,
        "Pink": 0xFFB0C8,
        "Brown": 0x704020,
        "White": 0xFAFAFA,
        "Grey": 0x808080,
        "Black": 0x101010,
    }
    images = replace(images.select_rows(np.arange(len(colours))), mean_colours=np.array(list(colours.values())))
    assert {
        group.name: images.mean_colours[group.rows[0]] for group in groupings.group_by_colour(images).groups
    } == colours


def test_regions_enclose_compact_groups_and_skip_scattered_ones():
    rng = np.random.default_rng(0)
    labels = np.r_[np.repeat([0, 1, 2], 300), [3] * 30]
    xy = np.array([(0, 0), (6, 0), (3, 5)])[np.r_[labels[:900], np.arange(30) % 3]] + rng.normal(size=(930, 2)) * 0.7
    regions = compute_regions(xy, labels)
    assert sorted(region.group_index for region in regions) == [0, 1, 2]
    for region in regions:
        is_inside = is_inside_polygon(xy, max(region.outlines, key=len))
        assert is_inside[labels == region.group_index].mean() > 0.7
        assert not is_inside[(labels != region.group_index) & (labels < 3)].any()
