"""The doctests of the package."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest
from support.image_factory import make_random_image, save_pixels

import wwbrowser

PACKAGE_DIRECTORY = Path(wwbrowser.__file__).parent
MODULE_NAMES = [
    ".".join(path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts)
    for path in sorted(PACKAGE_DIRECTORY.rglob("*.py"))
    if ">>>" in path.read_text()
]


@pytest.mark.parametrize("module_name", MODULE_NAMES)
def test_module_doctests_pass(module_name, image_directory, monkeypatch):
    monkeypatch.chdir(image_directory.parent)
    image_directory.rename("scenes")
    for name, seed, shape in [("beach", 0, (48, 64)), ("beach small", 0, (36, 48)), ("forest", 1, (48, 64))]:
        save_pixels(Path("Pictures", f"{name}.jpg"), make_random_image(seed, shape))
    result = doctest.testmod(import_module(module_name))
    assert result.attempted > 0
    assert result.failed == 0
    assert result.skipped == 0
