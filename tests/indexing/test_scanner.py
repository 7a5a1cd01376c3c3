"""Which files a scan includes and excludes. Windows and network file systems are mocked."""

import os
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.image_factory import list_directory_state, make_flat_image, make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.index.file_records import FileStat
from wwbrowser.indexing import scanner


def index_directory(directory):
    """Return the update report and the indexed relative paths."""
    with ww.Collection(directory) as collection:
        report = collection.update()
        return report, collection.service.load_context().snapshot.paths


def patch_stat(monkeypatch, **overrides):
    """Override fields of the result of `os.stat`. A callable value receives the path."""

    def get_stat(path, real_stat=os.stat, **options):
        stat_result = real_stat(path, **options)
        fields = {name: getattr(stat_result, name) for name in dir(stat_result) if name.startswith("st_")}
        fields |= {name: value(Path(path)) if callable(value) else value for name, value in overrides.items()}
        return SimpleNamespace(**fields)

    monkeypatch.setattr(os, "stat", get_stat)


@pytest.mark.worker_processes
def test_special_file_names_round_trip(tmp_path):
    names = [
        *("写真/ねこ.png", "صور/a.PNG", os.fsdecode(b"caf\xe9/\xff.png"), 'it\'s "x"; DROP TABLE images.png'),
        *("two\nlines.png", "<b>&amp;.png", "=1+1.png", "a/same.png", "b/same.png", "-rf.png", "back\\slash.png"),
    ]
    paths = [save_pixels(tmp_path / name, make_random_image(seed)) for seed, name in enumerate(names)]
    with ww.Collection(tmp_path) as collection:
        assert collection.update().added == len(names)
        assert [collection.search(make_random_image(seed), 1)[0].path for seed in range(len(names))] == paths
        assert collection.update().added == 0


def test_paths_are_in_natural_sort_order(tmp_path):
    names = ["a/x.png", "a b/x.png", "IMG2.png", "img10.png"]
    for name in names:
        save_pixels(tmp_path / name, make_flat_image(0))
    assert index_directory(tmp_path)[1] == names


def test_scan_ignores_hidden_excluded_and_special_files(tmp_path):
    excluded = [".hidden.png", "._real.png", ".thumbnails/a.png", "@eaDir/real.png/SYNOPHOTO_THUMB_M.jpg"]
    excluded += ["$RECYCLE.BIN/a.png", "#recycle/a.png", "__MACOSX/a.png", "Catalog Previews.lrdata/a.jpg"]
    for name in ["real.png", "directory.jpg/inside.png", *excluded]:
        save_pixels(tmp_path / name, make_flat_image(0))
    for name in ("Thumbs.db", "real.png.xmp", "notes.txt", "jpg"):
        (tmp_path / name).write_text("not an image")
    os.mkfifo(tmp_path / "pipe.jpg")
    (tmp_path / "device.jpg").symlink_to("/dev/null")
    report, paths = index_directory(tmp_path)
    assert paths == ["directory.jpg/inside.png", "real.png"]
    assert report.skipped == []


def test_scan_follows_symlinks_once_and_never_to_ancestors(tmp_path):
    root = tmp_path / "parent/root"
    for name in ("parent/root/real/a.png", "external/b.png", "parent/sibling.png"):
        save_pixels(tmp_path / name, make_flat_image(0))
    for name, target in {"real/loop": root, "alias": "real", "up": "..", "out": tmp_path / "external"}.items():
        (root / name).symlink_to(target)
    (root / "self.png").symlink_to("self.png")
    (root / "broken.png").symlink_to("missing.png")
    report, paths = index_directory(root)
    assert paths == ["out/b.png", "real/a.png"]
    assert [path.name for path, _ in report.skipped] == ["broken.png", "self.png"]


def test_scan_excludes_data_directory(image_directory, monkeypatch):
    monkeypatch.setenv("WWBROWSER_HOME", str(image_directory / "data"))
    save_pixels(image_directory / "data/samples/a.png", make_flat_image(0))
    assert len(index_directory(image_directory)[1]) == 15


def test_read_only_directory_is_indexed_without_writes(image_directory):
    for path in [image_directory, *image_directory.rglob("*")]:
        path.chmod(0o555)
    expected = list_directory_state(image_directory)
    assert len(index_directory(image_directory)[1]) == 15
    assert list_directory_state(image_directory) == expected
    for path in [image_directory, *image_directory.rglob("*")]:
        path.chmod(0o755)


def test_file_deleted_between_listing_and_stat_is_removed(image_directory, monkeypatch):
    @contextmanager
    def list_then_delete(directory, real_scandir=os.scandir):
        with real_scandir(directory) as listing:
            entries = list(listing)
        if directory == image_directory / "reefs":
            (directory / "reefs-02.jpg").unlink()
        yield entries

    index_directory(image_directory)
    with ww.Collection(image_directory) as collection, monkeypatch.context() as patch:
        patch.setattr(os, "scandir", list_then_delete)
        report = collection.update()
        assert (report.removed, report.offline, report.skipped, len(collection)) == (1, [], [], 14)


def test_scan_lists_each_subdirectory_once_when_all_inodes_are_zero(image_directory, monkeypatch):
    (image_directory / "reefs/loop").symlink_to(image_directory)
    patch_stat(monkeypatch, st_ino=0)
    assert len(scanner.scan_roots(Roots.from_directories(image_directory), SILENT_TASK).files) == 15


def test_ctime_outside_64_bits_is_stored_as_zero(image_directory, monkeypatch):
    monkeypatch.setattr(scanner, "IS_WINDOWS", True)
    patch_stat(monkeypatch, st_ctime_ns=-11_644_473_600 * 10**9)  # The Windows epoch, 1601.
    assert FileStat.from_stat((image_directory / "reefs/reefs-02.jpg").stat()).ctime_ns == 0
    with ww.Collection(image_directory) as collection:
        assert [collection.update().added for _ in range(2)] == [15, 0]


def test_windows_scan_reads_inodes_and_skips_cloud_placeholders(image_directory, monkeypatch):
    monkeypatch.setattr(scanner, "IS_WINDOWS", True)
    patch_stat(
        monkeypatch,
        st_ino=lambda path: hash(path) & 0xFFFFFF,
        st_file_attributes=lambda path: 0x400000 * (path.name == "reefs-02.jpg"),
    )
    scan = scanner.scan_roots(Roots.from_directories(image_directory), SILENT_TASK)
    assert scan.files["reefs/reefs-01.jpg"].inode == hash(image_directory / "reefs/reefs-01.jpg") & 0xFFFFFF
    assert len(scan.files) == 14
    assert list(scan.unreachable_paths) == ["reefs/reefs-02.jpg"]
