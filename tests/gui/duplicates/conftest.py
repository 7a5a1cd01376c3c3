import shutil

import pytest
from support.image_factory import make_random_image, save_pixels
from support.temporary_trash import create_temporary_trash


@pytest.fixture(autouse=True)
def trash_directory(monkeypatch, tmp_path):
    return create_temporary_trash(monkeypatch, tmp_path / "user")


@pytest.fixture
def driver(create_window, tmp_path):
    """A window on two duplicate groups (a.png with two copies, b.png with a mirrored one) and one unique image."""
    directory = tmp_path / "images"
    shutil.copy(save_pixels(directory / "a.png", make_random_image(0, (120, 160))), directory / "<b>a.png")
    save_pixels(directory / "a-small.jpg", make_random_image(0, (60, 80)), quality=90)
    save_pixels(directory / "b.png", make_random_image(1, (120, 160)))
    save_pixels(directory / "b-mirror.png", make_random_image(1, (90, 120))[:, ::-1])
    save_pixels(directory / "other.png", make_random_image(2))
    return create_window().open_directory(directory)
