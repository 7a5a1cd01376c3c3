"""An image that is part of a query."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.typing import ImageId, Pixels
from wwbrowser.imaging.file_hash import compute_file_hash
from wwbrowser.imaging.pixel_hash import compute_pixel_hash
from wwbrowser.imaging.preprocessing import ImageInput, ImageReader, compute_mean_colour, read_working_image
from wwbrowser.imaging.reader import read_image


@dataclass(frozen=True)
class QueryImage:
    """An image with its own pixels, so that a query can still run after its file is deleted."""

    path: Path | None
    """None for an array or a pasted image."""
    image_id: ImageId | None = field(compare=False)
    """None unless the image was loaded from the index."""
    pixel_hash: int
    mean_colour: int
    width: int
    height: int
    pixels: Pixels = field(compare=False, repr=False)
    """The thumbnail if the image has an id, else the image at working size."""
    label: str = "Pasted picture"
    file_hash: int | None = None

    @property
    def name(self) -> str:
        return self.path.name if self.path else self.label


def load_external_image(source: ImageInput, image_reader: ImageReader = read_image) -> QueryImage:
    image = read_working_image(source, image_reader)
    path = resolve_user_path(source).absolute() if isinstance(source, str | os.PathLike) else None
    pixel_hash, mean_colour = compute_pixel_hash(image.pixels), compute_mean_colour(image.pixels)
    file_hash = compute_file_hash(path) if path else None
    return QueryImage(path, None, pixel_hash, mean_colour, image.width, image.height, image.pixels, file_hash=file_hash)
