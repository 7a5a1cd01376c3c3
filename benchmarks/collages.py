"""Small generated pictures that differ from each other: collages of three crops of photographs, recoloured.

Usage: python benchmarks/collages.py 1000000
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from common import CACHE_DIRECTORY, REAL_DATA_DIRECTORY
from PIL import Image

WIDTH_PX, HEIGHT_PX = 96, 64
FILES_PER_DIRECTORY, DIRECTORIES_PER_PARENT = 1000, 100
SET_NAMES = ("corel1k", "corel20", "things", "textures", "captions")


@cache
def load_sources() -> list[np.ndarray]:
    paths = sorted(path for name in SET_NAMES for path in (REAL_DATA_DIRECTORY / name).rglob("*.jpg"))
    return [np.asarray(Image.open(path).convert("RGB").resize((2 * WIDTH_PX, 2 * HEIGHT_PX))) for path in paths]


def create_collage(rng: np.random.Generator) -> np.ndarray:
    sources, pixels = load_sources(), np.empty((HEIGHT_PX, WIDTH_PX, 3), np.uint8)
    for layer, (fractions, source_index) in enumerate(
        zip(rng.random((3, 7)).tolist(), rng.integers(len(sources), size=3), strict=True)
    ):
        height, width = (
            int(side * (0.25 + 0.4 * value)) if layer else side
            for side, value in zip(pixels.shape[:2], fractions, strict=False)
        )
        top, left = int(fractions[2] * (HEIGHT_PX - height)), int(fractions[3] * (WIDTH_PX - width))
        y, x = int(fractions[4] * (2 * HEIGHT_PX - height)), int(fractions[5] * (2 * WIDTH_PX - width))
        source = sources[source_index][:, :: 1 if fractions[6] < 0.5 else -1]
        pixels[top : top + height, left : left + width] = source[y : y + height, x : x + width]
    return (pixels * rng.uniform(0.75, 1.25, 3).astype(np.float32)).clip(0, 255).astype(np.uint8)


def write_directory(root: Path, index: int) -> None:
    directory, rng = root / f"{index // DIRECTORIES_PER_PARENT:02}" / f"{index:04}", np.random.default_rng(index)
    directory.mkdir(parents=True, exist_ok=True)
    for number in range(index * FILES_PER_DIRECTORY, (index + 1) * FILES_PER_DIRECTORY):
        Image.fromarray(create_collage(rng)).save(directory / f"{number}.jpg", quality=85)


def ensure_collage_collection(image_count: int) -> Path:
    if not (root := CACHE_DIRECTORY / f"collages-{image_count}").exists():
        staging_directory = root.with_suffix(".unfinished")
        with ProcessPoolExecutor() as executor:
            list(executor.map(partial(write_directory, staging_directory), range(image_count // FILES_PER_DIRECTORY)))
        staging_directory.rename(root)
    return root


if __name__ == "__main__":
    print(ensure_collage_collection(int(sys.argv[1])))
