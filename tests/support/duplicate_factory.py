"""Generators of near-duplicates and of look-alikes (similar images that are not copies), for tests and benchmarks.

Each function in `EDITS` takes a Pillow image and a NumPy `Generator`, and returns an edited copy.
"""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFont


def resize_image(image, rng):
    scale = rng.uniform(128, 0.8 * min(max(image.size), 480)) / max(image.size)
    return image.resize([round(side * scale) for side in image.size], Image.Resampling.LANCZOS)


def recompress_image(image, rng):
    image.save(stream := io.BytesIO(), "JPEG", quality=int(rng.integers(30, 70)))
    return Image.open(stream)


def crop_image(image, rng):
    """Remove up to 10% from each edge."""
    left, top, right, bottom = np.rint(rng.uniform(0, 0.1, 4) * (image.size * 2))
    return image.crop((left, top, image.width - right, image.height - bottom))


def brighten_image(image, rng):
    """Apply a linear gain or a gamma curve, with equal probability."""
    factor = rng.uniform(1.1, 1.3)
    if rng.random() < 0.5:
        return ImageEnhance.Brightness(image).enhance(factor)
    return image.point(lambda level: round(255 * (level / 255) ** (1 / factor)))


def mirror_image(image, _rng):
    return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)


def rotate_image(image, rng):
    return image.rotate(90 * int(rng.choice([1, 3])), expand=True)


SINGLE_EDITS = (crop_image, brighten_image, mirror_image, rotate_image, resize_image, recompress_image)


def combine_edits(image, rng):
    """Apply three distinct edits, in the order of `SINGLE_EDITS`."""
    for index in np.sort(rng.choice(len(SINGLE_EDITS), 3, replace=False)):
        image = SINGLE_EDITS[index](image, rng)
    return image


EDITS = (*SINGLE_EDITS, combine_edits)


def _generate_text(rng, word_count):
    letters = list("etaoinshrdlucmfwypg")
    return " ".join("".join(rng.choice(letters, rng.integers(2, 9))) for _ in range(word_count))


def make_text_page(seed):
    """Return a page of random text. The line positions are the same for every `seed`."""
    rng, image = np.random.default_rng(seed), Image.new("RGB", (620, 877), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(12)
    for line_index in range(40):
        draw.text((60, 70 + 18 * line_index), _generate_text(rng, 24), "black", font)
    draw.rectangle((560, 0, 620, 877), "white")
    return image


def make_screenshot(seed):
    """Return a mock application screenshot. Only three lines of text depend on `seed`."""
    image = Image.new("RGB", (1280, 800), "#f4f4f6")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    draw.rectangle((0, 0, 1280, 56), "#27405f")
    draw.rectangle((0, 56, 250, 800), "#d5d9e0")
    sidebar_rng, content_rng = np.random.default_rng(0), np.random.default_rng([1, seed])
    for line_index in range(14):
        draw.text((20, 90 + 40 * line_index), _generate_text(sidebar_rng, 3), "#222", font)
    for line_index in range(3):
        draw.text((300, 120 + 30 * line_index), _generate_text(content_rng, 9), "#222", font)
    return image


def make_video_frames(image, frame_count):
    """Yield `frame_count` frames that pan by 2% each, then as many from a static camera with a small moving disc."""
    width, height = image.size
    for index in range(frame_count):
        yield image.crop((0.02 * index * width, 0, (0.02 * index + 0.8) * width, height))
    for index in range(frame_count):
        frame, x, y = image.crop((0, 0.25 * height, width, height)), (0.3 + 0.05 * index) * width, height / 2
        ImageDraw.Draw(frame).ellipse((x, y, x + width / 30, y + width / 30), "white", "black", width // 150)
        yield frame
