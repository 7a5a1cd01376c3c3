import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def rgb_pixels():
    """A smooth, read-only 96 x 64 image without any flip or rotation symmetry."""
    control_points = np.random.default_rng(1).integers(30, 226, (3, 4, 3), np.uint8)
    pixels = np.array(Image.fromarray(control_points).resize((96, 64), Image.Resampling.BILINEAR))
    pixels.flags.writeable = False
    return pixels


@pytest.fixture(autouse=True)
def empty_stderr(capfd):
    """A check that no decoder writes to stderr during the test."""
    yield
    assert capfd.readouterr().err == ""
