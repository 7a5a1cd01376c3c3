"""Run the main operations once, so that numba fills its cache at install time and not on first use."""

import os
import tempfile
from pathlib import Path

from PIL import Image

import wwbrowser
from wwbrowser.numerics.wald_wolfowitz.statistic import load_kernels
from wwbrowser.services.sample_collection import paint_collection

with tempfile.TemporaryDirectory() as temporary_directory:
    os.environ["WWBROWSER_HOME"] = str(Path(temporary_directory, "home"))
    image_directory = paint_collection(Path(temporary_directory, "scenes"), count_per_kind=1, long_side_px=64)
    query_path = min(image_directory.rglob("*.jpg"))
    # The verification kernels only run if there is a candidate pair of duplicates.
    Image.open(query_path).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(image_directory / "mirrored.png")
    with wwbrowser.Collection(image_directory) as collection:
        collection.map()
        collection.find_clusters()
        collection.search(query_path, region=(0.2, 0.2, 0.8, 0.8))
        collection.duplicates()
    load_kernels()
