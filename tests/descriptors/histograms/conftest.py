import pytest

from wwbrowser import load_image


@pytest.fixture(scope="module")
def images(scene_directory):
    """Four images of two sizes, each of which divides evenly into the tested block grids."""
    paths = ["reefs/reefs-01.jpg", "reefs/reefs-02.jpg", "deserts/deserts-01.jpg", "forests/forests-01.jpg"]
    return [load_image(scene_directory / path)[: 72 + 24 * (index % 2), :96].copy() for index, path in enumerate(paths)]
