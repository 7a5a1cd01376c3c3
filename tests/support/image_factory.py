"""Synthetic pixel arrays and image files for tests."""

import numpy as np
from PIL import Image


def save_pixels(path, pixels, **save_options):
    """Write `pixels` as an 8-bit image, creating the parent directories, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.asarray(pixels, np.uint8)).save(path, **save_options)
    return path


def make_flat_image(colour, shape=(40, 60)):
    """Return uint8 (height, width, 3) filled with `colour`, an RGB triple or a grey level."""
    return np.full((*shape, 3), colour, np.uint8)


def make_random_image(seed, shape=(48, 64)):
    """Return uint8 (height, width, 3): a random 4 x 5 colour grid, upsampled bicubically."""
    colour_grid = np.random.default_rng(seed).integers(256, size=(4, 5, 3), dtype=np.uint8)
    return np.asarray(Image.fromarray(colour_grid).resize(shape[::-1], Image.Resampling.BICUBIC))


def list_directory_state(directory):
    """Return (mtime in ns, size in bytes) for `directory` and every path below it, to detect writes."""
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in [directory, *directory.rglob("*")]}
