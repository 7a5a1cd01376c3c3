"""The stored snapshot of a large index."""

import os

import numpy as np
import pytest
from support.config import override_config
from support.image_factory import make_flat_image, make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.index import snapshot_store


@pytest.mark.parametrize("seed", range(3))
def test_stored_snapshot_with_its_change_log_equals_the_table(image_directory, monkeypatch, seed):
    override_config(monkeypatch, min_snapshot_cache_count=10)
    monkeypatch.setattr(snapshot_store, "_IMAGES_PER_CHANGE", 2)
    rng, stored_versions = np.random.default_rng(seed), set()
    save_pixels(image_directory / os.fsdecode(b"\xff.png"), make_flat_image(0))
    with ww.Collection(image_directory) as collection:
        index = collection.service.context.reader.index
        for step in range(12):
            paths = sorted(path for path in image_directory.rglob("*.*"))
            path, other_path = rng.choice(paths, 2, replace=False)
            match step % 4:
                case 0:
                    save_pixels(path.with_name(f"{rng.choice(['A', 'm', 'z'])}{step}.png"), make_random_image(step))
                case 1:
                    path.unlink()
                case 2:
                    path.replace(other_path)
                case 3:
                    path.rename(image_directory / f"moved {step}{path.suffix}")
            collection.update()
            merged = index.snapshots.load_snapshot()
            with monkeypatch.context() as patch:
                patch.setattr(index.snapshots._artifacts, "read_whole", lambda *_: None)
                expected = index.snapshots.load_snapshot()
            assert (merged.paths, merged.revision) == (expected.paths, expected.revision)
            assert np.array_equal(merged.columns, expected.columns)
            stored_versions.add(index.snapshots._artifacts.get_version())
    assert 1 < len(stored_versions) < 5
