"""Recall and precision of duplicate detection on generated copies, against ImageHash's phash.

Usage: python benchmarks/duplicates.py [FOLDER] [--copies 700] [--keep DIR]

Without FOLDER, the originals are the synthetic scenes. Look-alikes (similar images that are not copies) are always
added as hard negatives.
"""

import argparse
import os
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import imagehash
import numpy as np
from common import time_call
from PIL import Image

import wwbrowser as ww
from wwbrowser.core.typing import Array, Mask
from wwbrowser.duplicates.groups import DuplicateGroup
from wwbrowser.imaging import SUPPORTED_SUFFIXES, read_image
from wwbrowser.services.sample_collection import paint_collection

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import duplicate_factory

EDIT_NAMES = [edit.__name__ for edit in duplicate_factory.EDITS]
REMOVABLE_EDIT_NAMES = [duplicate_factory.resize_image.__name__, duplicate_factory.recompress_image.__name__]
NON_COPY_NAMES = ["original", "lookalike"]
MAX_SIDE_PX = 1200
MAX_PHASH_PRECISION = 0.99


def generate_data_set(source_directory: Path, output_directory: Path, copy_count: int) -> None:
    """Write originals, copies and look-alikes, named FAMILY-EDIT-INDEX. An original and its copies share a family."""
    rng = np.random.default_rng(0)
    paths = sorted(path for path in source_directory.rglob("*") if path.suffix.lower() in SUPPORTED_SUFFIXES)
    output_directory.mkdir()
    for family, path in enumerate(paths):
        image = Image.fromarray(read_image(path, MAX_SIDE_PX).pixels)
        image.save(output_directory / f"{family}-original-0.jpg", quality=95)
        # Ceiling division spreads the copies evenly over the families.
        for index in range(-(-family * copy_count // len(paths)), -(-(family + 1) * copy_count // len(paths))):
            edit = duplicate_factory.EDITS[index % len(duplicate_factory.EDITS)]
            edit(image, rng).save(output_directory / f"{family}-{edit.__name__}-{index}.jpg", quality=88)
    video_scene = Image.fromarray(read_image(paths[0], MAX_SIDE_PX).pixels).rotate(20)
    lookalikes = {
        "flat": [Image.new("RGB", (300, 200), (40 + 4 * step, 90, 160)) for step in range(20)],
        "page": map(duplicate_factory.make_text_page, range(20)),
        "screen": map(duplicate_factory.make_screenshot, range(20)),
        "frame": duplicate_factory.make_video_frames(video_scene, 5),
    }
    for kind, images in lookalikes.items():
        for index, image in enumerate(images):
            image.save(output_directory / f"{kind}{index}-lookalike-0.png")


def compute_phash_distances(paths: list[Path], *, all_orientations: bool) -> Array:
    """Return the Hamming distances (n, n); with `all_orientations`, the minimum over the 8 flips and rotations."""
    hashes = []
    for path in paths:
        with Image.open(path) as image:
            # This is phash's preprocessing, done once for all orientations.
            grey_image = image.convert("L").resize((32, 32), Image.Resampling.LANCZOS)
        orientations = [grey_image, *map(grey_image.transpose, Image.Transpose if all_orientations else ())]
        hashes.append([int(str(imagehash.phash(oriented)), 16) for oriented in orientations])
    hash_matrix = np.array(hashes, np.uint64)
    distances = np.min([np.bitwise_count(hash_matrix[:, :1] ^ column) for column in hash_matrix.T], axis=0)
    return np.minimum(distances, distances.T)


def report_detection(directory: Path) -> None:
    """Print a Markdown table of recall and precision on a directory from `generate_data_set`."""
    paths = sorted(directory.iterdir())
    families, edit_names, _ = np.array([path.stem.split("-") for path in paths]).T
    is_same_family = families[:, None] == families
    upper_triangle = np.triu(np.ones_like(is_same_family), 1)
    copy_indices = np.flatnonzero(~np.isin(edit_names, NON_COPY_NAMES))
    original_indices = (is_same_family & (edit_names == "original")).argmax(axis=1)

    def report_detector(name: str, is_paired: Mask, is_evaluated: Mask) -> float:
        """Print one row for the predicted pairs (n, n), and return their precision within `is_evaluated` (n, n)."""
        is_detected = is_paired[copy_indices, original_indices[copy_indices]]
        precision = is_same_family[is_paired & is_evaluated].mean()
        miss_counts = [(~is_detected[edit_names[copy_indices] == edit_name]).sum() for edit_name in EDIT_NAMES]
        print(f"| {name} | {is_detected.mean():.1%} | {precision:.1%} | {' | '.join(map(str, miss_counts))} |")
        return precision

    with ww.Collection(directory) as collection:
        collection.update(neighbours=False)
        cold_s = time_call(collection.duplicates)[0]
        warm_s, groups = time_call(collection.duplicates)
    is_grouped, index_by_path = np.zeros_like(is_same_family), {path: index for index, path in enumerate(paths)}
    for group in groups:
        indices = [index_by_path[path] for path in group]
        is_grouped[np.ix_(indices, indices)] = True
    print(f"{len(paths)} images, {len(copy_indices)} generated copies; cold {cold_s:.2f} s, warm {warm_s:.2f} s\n")
    print(f"| | recall | precision | missed: {' | '.join(EDIT_NAMES)} |")
    print("|---" * (3 + len(EDIT_NAMES)) + "|")
    min_precision = min(report_detector("wwbrowser", is_grouped, upper_triangle), MAX_PHASH_PRECISION)
    # phash pairs look-alikes at any threshold, so they are excluded from its precision, and its target is capped.
    phash_mask = upper_triangle & np.outer(edit_names != "lookalike", edit_names != "lookalike")
    for name, all_orientations in (("phash", False), ("phash, 8 orientations", True)):
        distances = compute_phash_distances(paths, all_orientations=all_orientations)
        threshold = max(
            (bits for bits in range(33) if is_same_family[(distances <= bits) & phash_mask].mean() >= min_precision),
            default=0,
        )
        report_detector(f"{name}, within {threshold} bits", distances <= threshold, phash_mask)
    report_removals(groups, paths, edit_names)
    for group in groups:
        for first_path, second_path in combinations(group, 2):
            if not is_same_family[index_by_path[first_path], index_by_path[second_path]]:
                print("false positive:", first_path.name, second_path.name)


def report_removals(groups: list[DuplicateGroup], paths: list[Path], edit_names: Array) -> None:
    """Print what `--trash` removes by default. Only resized or recompressed copies of a retained file are expected."""
    reference_by_path = {path: group.compared_with[path] for group in groups for path in group.removable}
    is_removed = np.array([path in reference_by_path for path in paths])
    is_expected = np.isin(edit_names, REMOVABLE_EDIT_NAMES)
    rates = ", ".join(f"{name} {is_removed[edit_names == name].mean():.1%}" for name in REMOVABLE_EDIT_NAMES)
    print(f"\nplain copies removed: {is_removed[is_expected].mean():.1%} of {is_expected.sum()} ({rates})")
    print(f"originals and look-alikes removed: {is_removed[np.isin(edit_names, NON_COPY_NAMES)].sum()}")
    for path in np.array(paths)[is_removed & ~is_expected]:
        print("unexpectedly removed:", path.name, "as a copy of", reference_by_path[path].name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source_directory", metavar="FOLDER", nargs="?", type=Path)
    parser.add_argument("--copies", type=int, default=700)
    parser.add_argument("--keep", type=Path, help="Generate the data set in this directory, or reuse it if it exists.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.environ["WWBROWSER_HOME"] = str(Path(temporary_directory, "home"))
        data_set_directory = (arguments.keep or Path(temporary_directory, "data")).resolve()
        if not data_set_directory.exists():
            source_directory = arguments.source_directory or paint_collection(Path(temporary_directory, "scenes"))
            generate_data_set(source_directory, data_set_directory, arguments.copies)
        report_detection(data_set_directory)


if __name__ == "__main__":
    main()
