"""Incremental updates after files are added, edited, moved, deleted or made unreachable."""

import errno
import os
import shutil
import time

import numpy as np
import pytest
from support.image_factory import make_flat_image, make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.core.tasks import Stage
from wwbrowser.imaging import reader
from wwbrowser.indexing import updater


@pytest.fixture
def collection(image_directory):
    with ww.Collection(image_directory) as collection:
        assert collection.update().added == 15
        yield collection


def count_changes(collection):
    """Run an update, and return its non-zero counts, including the number of files "read"."""
    events = []
    report = collection.update(on_progress=events.append)
    counts = {change: getattr(report, change) for change in ("added", "changed", "removed", "moved")}
    counts["read"] = max((progress.total for progress in events if progress.stage == Stage.EXTRACTING), default=0)
    return {change: count for change, count in counts.items() if count}


def get_ids_by_path(collection):
    snapshot = collection.service.load_context().snapshot
    return dict(zip(snapshot.paths, snapshot.image_ids.tolist(), strict=True))


def test_update_reads_only_new_files(collection, image_directory):
    assert count_changes(collection) == {}
    save_pixels(image_directory / "new.png", make_random_image(0))
    (image_directory / "reefs/reefs-02.jpg").unlink()
    assert count_changes(collection) == {"added": 1, "removed": 1, "read": 1}
    assert collection.search(make_random_image(0), 1)[0].path == image_directory / "new.png"


def test_update_detects_edit_with_same_size_and_mtime(collection, image_directory):
    path = save_pixels(image_directory / "edited.bmp", make_flat_image((200, 0, 0)))
    collection.update()
    original_stat = path.stat()
    save_pixels(path, make_flat_image((0, 0, 200)))
    os.utime(path, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    assert count_changes(collection) == {"changed": 1, "read": 1}
    thumbnail = collection.service.context.reader.read_thumbnail(get_ids_by_path(collection)["edited.bmp"])
    assert thumbnail[0, 0].tolist() == pytest.approx((0, 0, 200), abs=3)
    assert collection.search(make_flat_image((0, 0, 200)), 1)[0].path == path


def test_touched_file_retains_its_image_id(collection, image_directory):
    original_ids = get_ids_by_path(collection)
    (image_directory / "reefs/reefs-01.jpg").touch()
    assert count_changes(collection) == {"read": 1}
    assert count_changes(collection) == {}
    assert get_ids_by_path(collection) == original_ids


def test_renamed_files_are_not_read(collection, image_directory):
    original_ids = get_ids_by_path(collection)
    (image_directory / "reefs").rename(image_directory / "sea")
    assert count_changes(collection) == {"moved": 5}
    assert get_ids_by_path(collection)["sea/reefs-03.jpg"] == original_ids["reefs/reefs-03.jpg"]


def test_one_of_two_copies_inherits_id_of_deleted_file(collection, image_directory):
    original_id = get_ids_by_path(collection)["reefs/reefs-01.jpg"]
    for name in ("a.jpg", "b.jpg"):
        shutil.copy(image_directory / "reefs/reefs-01.jpg", image_directory / name)
    (image_directory / "reefs/reefs-01.jpg").unlink()
    assert count_changes(collection) == {"added": 1, "moved": 1, "read": 2}
    ids_by_path = get_ids_by_path(collection)
    assert original_id in (ids_by_path["a.jpg"], ids_by_path["b.jpg"])


def test_update_handles_swapped_file_names(collection, image_directory):
    a, b, temporary = (image_directory / name for name in ("reefs/reefs-01.jpg", "deserts/deserts-01.jpg", "temporary"))
    for source, target in ((a, temporary), (b, a), (temporary, b)):
        source.rename(target)
    collection.update()
    assert len(collection) == 15
    assert [collection.search(ww.load_image(path), 1)[0].path for path in (a, b)] == [a, b]


def test_truncated_file_is_skipped_until_it_changes(collection, image_directory):
    data = (image_directory / "reefs/reefs-01.jpg").read_bytes()
    truncated_path, empty_path = image_directory / "a-truncated.jpg", image_directory / "empty.png"
    truncated_path.write_bytes(data[: len(data) // 2])
    empty_path.touch()
    expected = [(truncated_path, "the JPEG file is cut off or damaged"), (empty_path, "the file is empty")]
    assert collection.update().skipped == expected
    assert count_changes(collection) == {}
    assert collection.update().skipped == expected
    truncated_path.write_bytes(data)
    empty_path.unlink()
    assert count_changes(collection) == {"added": 1, "read": 1}
    assert collection.update().skipped == []


@pytest.mark.parametrize(
    "error", [OSError(errno.EIO, "I/O error"), TimeoutError(errno.ETIMEDOUT, "Timed out"), MemoryError()]
)
@pytest.mark.parametrize("was_indexed", [False, True])
def test_transient_error_is_retried_and_removes_no_image(image_directory, monkeypatch, error, was_indexed):
    def open_or_fail(format_name, file, max_side_px, real_open=reader.open_image_header):
        if file.name.endswith("reefs-02.jpg"):
            raise error
        return real_open(format_name, file, max_side_px)

    with ww.Collection(image_directory) as collection:
        if was_indexed:
            collection.update()
        with monkeypatch.context() as patch:
            patch.setattr(reader, "open_image_header", open_or_fail)
            for _ in range(2):
                report = collection.update("blocks")
                assert [path.name for path, _ in report.skipped] == ["reefs-02.jpg"]
                assert report.removed == 0
        assert len(collection) == 14 + was_indexed
        assert collection.update("blocks").skipped == []
        assert len(collection.search(make_random_image(0), None, method="blocks")) == 15


@pytest.mark.parametrize("subdirectory", ["", "reefs"])
@pytest.mark.parametrize("leaves_mount_point", [True, False])
def test_unmounted_drive_is_offline(collection, image_directory, tmp_path, subdirectory, leaves_mount_point):
    query, mount_point = image_directory / "reefs/reefs-01.jpg", image_directory / subdirectory
    expected = collection.search(query)
    mount_point.rename(tmp_path / "drive")
    if leaves_mount_point:
        mount_point.mkdir()
    elif subdirectory:
        mount_point.symlink_to(tmp_path / "not mounted")
    with ww.Collection(image_directory) as offline_collection:
        for _ in range(2):
            report = offline_collection.update()
            assert (report.removed, report.offline, len(offline_collection)) == (0, [mount_point], 15)
        assert offline_collection.search(query) == expected
        assert len(offline_collection.map().paths) == 15
    if leaves_mount_point:
        mount_point.rmdir()
    elif subdirectory:
        mount_point.unlink()
    (tmp_path / "drive").rename(mount_point)
    assert count_changes(collection) == {}
    assert collection.update().offline == []


def test_unreadable_subdirectory_is_offline(collection, image_directory, monkeypatch):
    # File permissions cannot produce this error when the tests run as root.
    def list_or_fail(path, real_scandir=os.scandir):
        if path == image_directory / "reefs":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_scandir(path)

    monkeypatch.setattr(os, "scandir", list_or_fail)
    report = collection.update()
    assert (len(collection), report.offline) == (15, [image_directory / "reefs"])
    assert report.skipped == [(image_directory / "reefs", "the folder cannot be read (Permission denied)")]


def test_emptied_or_deleted_subdirectory_removes_its_images(collection, image_directory):
    shutil.rmtree(image_directory / "deserts")
    for path in (image_directory / "reefs").iterdir():
        path.unlink()
    assert count_changes(collection) == {"removed": 10}


def test_emptied_root_directory_removes_all_images(collection, image_directory):
    for directory in image_directory.iterdir():
        shutil.rmtree(directory)
    report = collection.update()
    assert (report.removed, report.offline) == (15, [])
    assert collection.search(make_random_image(0)) == []


def test_search_and_duplicates_detect_changes_without_explicit_update(image_directory):
    for directory in (image_directory, *image_directory.iterdir()):
        os.utime(directory, (time.time() - 60,) * 2)
    with ww.Collection(image_directory) as collection:
        assert len(collection.search(make_random_image(0))) == 15
        (image_directory / "reefs/reefs-02.jpg").unlink()
        new_path = save_pixels(image_directory / "forests/new.png", make_random_image(0))
        hits = collection.search(make_random_image(0))
        assert hits[0].path == new_path
        assert "reefs-02.jpg" not in [hit.path.name for hit in hits]
        shutil.copy(new_path, image_directory / "copy.png")
        assert len(collection.duplicates()) == 1


@pytest.mark.parametrize("seed", range(3))
def test_updates_that_plan_only_changed_directories_agree_with_a_fresh_index(image_directory, monkeypatch, seed):
    rng, planned_counts, plan_update = np.random.default_rng(seed), [], updater.plan_update

    def list_images(collection):
        snapshot = collection.service.load_context().snapshot
        return list(zip(snapshot.paths, snapshot.pixel_hashes.tolist(), strict=True))

    monkeypatch.setattr(
        updater, "plan_update", lambda scan, *rest: planned_counts.append(len(scan.files)) or plan_update(scan, *rest)
    )
    with ww.Collection(image_directory) as collection:
        collection.update()
        for step in range(10):
            path, other_path = rng.choice(sorted(image_directory.rglob("*.*g")), 2, replace=False)
            match rng.integers(5):
                case 0:
                    save_pixels(path.parent / f"new {step}" / "a.png", make_random_image(step))
                case 1:
                    save_pixels(path, make_random_image(step))
                case 2:
                    path.rename(other_path.with_name(f"moved {step}{path.suffix}"))
                case 3:
                    path.parent.rename(image_directory / f"renamed {step}")
                case 4:
                    path.write_text("no picture")
            report = collection.update()
        actual = list_images(collection)
    assert np.median(planned_counts[1:]) < planned_counts[0]
    ww.forget_index(image_directory)
    with ww.Collection(image_directory) as collection:
        assert collection.update().skipped == report.skipped
        assert list_images(collection) == actual
