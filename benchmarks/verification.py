"""Counts of the files that `--trash` removes by default, among redundant copies and versions with real differences.

Usage: python benchmarks/verification.py FOLDER [COUNT]
"""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import create_temporary_home, time_call
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import wwbrowser as ww
from wwbrowser.imaging import read_image

type PairFactory = Callable[[Image.Image], tuple[Image.Image, Image.Image, int]]
"""Returns the first image, the second image, and the JPEG quality of the second."""

FIRST_JPEG_QUALITY = 92
DEFAULT_PAIR_COUNT = 50
MAX_SIDE_PX = 1600


def scale_image(
    image: Image.Image, factor: float, resample: Image.Resampling = Image.Resampling.BICUBIC
) -> Image.Image:
    return image.resize([round(side * factor) for side in image.size], resample)


def add_spot(image: Image.Image, side_px: int, level_offset: int) -> Image.Image:
    """Shift a square near the centre by `level_offset` 8-bit levels, towards mid-grey."""
    pixels = np.array(image, int)
    spot = pixels[image.height * 2 // 5 :, image.width // 2 :][:side_px, :side_px]
    spot += level_offset if spot.mean() < 128 else -level_offset
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def blur_centre(image: Image.Image) -> Image.Image:
    result, x, y = image.copy(), image.width // 2, image.height // 2
    box = (x, y, x + 32, y + 32)
    result.paste(image.crop(box).filter(ImageFilter.GaussianBlur(3)), box)
    return result


def add_text(image: Image.Image, text: str) -> Image.Image:
    result, font = image.copy(), ImageFont.load_default(16)
    ImageDraw.Draw(result).text((20, 20), text, "white", font, stroke_width=1, stroke_fill="black")
    return result


def add_noise(image: Image.Image, seed: int) -> Image.Image:
    noise = np.random.default_rng(seed).normal(0, 2, (image.height, image.width, 3))
    return Image.fromarray((image + noise).clip(0, 255).astype(np.uint8))


REDUNDANT_PAIRS: dict[str, PairFactory] = {
    "quality 60": lambda image: (image, image, 60),
    "half size, bicubic": lambda image: (image, scale_image(image, 0.5), 75),
    "70%, Lanczos": lambda image: (image, scale_image(image, 0.7, Image.Resampling.LANCZOS), 85),
}
DISTINCT_PAIRS: dict[str, PairFactory] = {
    "6 px spot, 20 levels": lambda image: (image, add_spot(image, 6, 20), 88),
    "24 px spot, 5 levels": lambda image: (image, add_spot(image, 24, 5), 88),
    "12 px spot, half size": lambda image: (image, scale_image(add_spot(image, 12, 30), 0.5), 80),
    "32 px blurred": lambda image: (image, blur_centre(image), 88),
    "one digit": lambda image: (add_text(image, "130"), add_text(image, "180"), 80),
    "other sensor noise": lambda image: (add_noise(image, 0), add_noise(image, 1), 92),
    "the source of an enlargement": lambda image: (scale_image(image, 1.5), image, 92),
}


def write_pairs(output_directory: Path, images: list[Image.Image], make_pair: PairFactory) -> None:
    output_directory.mkdir()
    for index, image in enumerate(images):
        first_image, second_image, second_quality = make_pair(image)
        first_image.save(output_directory / f"{index}-first.jpg", quality=FIRST_JPEG_QUALITY)
        second_image.save(output_directory / f"{index}-second.jpg", quality=second_quality)
        if first_image.width > image.width:  # An enlargement is newer than its source.
            os.utime(output_directory / f"{index}-second.jpg", (0, 1e9))


def main() -> None:
    paths = sorted(Path(sys.argv[1]).rglob("*.jpg"))
    pair_count = min(int(sys.argv[2]) if sys.argv[2:] else DEFAULT_PAIR_COUNT, len(paths))
    sample_paths = paths[:: len(paths) // pair_count][:pair_count]
    images = [Image.fromarray(read_image(path, MAX_SIDE_PX).pixels) for path in sample_paths]
    with create_temporary_home() as home_directory:
        pair_directory = Path(f"{home_directory} pairs")
        for name, make_pair in (REDUNDANT_PAIRS | DISTINCT_PAIRS).items():
            write_pairs(pair_directory, images, make_pair)
            with ww.Collection(pair_directory) as collection:
                collection.update(neighbours=False)
                duration_s, groups = time_call(collection.duplicates)
            removed_counts = Counter(path.stem.partition("-")[2] for group in groups for path in group.removable)
            expected = "removed" if name in REDUNDANT_PAIRS else "retained"
            print(
                f"{name} (expected: {expected}): {removed_counts['second']} of {pair_count} second files and "
                f"{removed_counts['first']} first files removed; {duration_s:.1f} s"
            )
            ww.forget_index(pair_directory)
            shutil.rmtree(pair_directory)


if __name__ == "__main__":
    main()
