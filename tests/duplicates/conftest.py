import os

import numpy as np
import pytest
from PIL import Image

import wwbrowser as ww
from wwbrowser.sample_data import paint_scene


@pytest.fixture(scope="session")
def make_photo():
    def paint_noisy_scene(seed=0, kind="cities"):
        """Return a fixed scene with sensor noise that depends on `seed`."""
        scene = paint_scene(kind, 1, 640)
        return Image.fromarray(
            (scene + np.random.default_rng(seed).normal(0, 2.5, scene.shape)).clip(0, 255).astype("u1")
        )

    return paint_noisy_scene


@pytest.fixture(scope="module")
def photo(make_photo):
    return make_photo()


@pytest.fixture
def write_file(tmp_path):
    def write_content(name, content, day=0, **options):
        path = tmp_path / "images" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            content.save(path, **({"quality": 90} | options))
        os.utime(path, (1_600_000_000 + day * 86_400,) * 2)
        return path

    return write_content


@pytest.fixture
def classify_files(tmp_path):
    def get_labels():
        """Map each relative path of the only group to "keep", or to its match kind and retention reason."""
        with ww.Collection(tmp_path / "images") as collection:
            (group,) = collection.duplicates()
        labels = {}
        for path in group:
            reason = group.reasons.get(path)
            assert (path in group.removable) == (path != group[0] and not reason)
            match = group.matches.get(path, "keep")
            labels[path.relative_to(collection.folder).as_posix()] = f"{match}: {reason}" if reason else match
        return labels

    return get_labels


@pytest.fixture
def find_group_names():
    def list_names(image_directory, **options):
        with ww.Collection(image_directory) as collection:
            collection.update("blocks")
            groups = collection.duplicates(**options)
        return [[path.name for path in group] for group in groups]

    return list_names


@pytest.fixture
def scene(scene_directory):
    with Image.open(scene_directory / "reefs" / "reefs-01.jpg") as image:
        return image.convert("RGB")
