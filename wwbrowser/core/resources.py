"""The resource files that are distributed with the package."""

from pathlib import Path


def get_resource_path(name: str) -> Path:
    """Return the path of a resource, which is inside the package in a wheel and beside it in a checkout."""
    directory = Path(__file__).parents[1] / "resources"
    return (directory if directory.is_dir() else Path(__file__).parents[2] / "resources") / name
