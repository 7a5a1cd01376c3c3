import os
import shutil
from pathlib import Path

import pytest
from support.image_factory import make_random_image, save_pixels
from support.temporary_trash import create_temporary_trash

import wwbrowser as ww
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.duplicates.detector import find_duplicates
from wwbrowser.imaging import downscale_pixels
from wwbrowser.sample_data import paint_scene


@pytest.fixture(autouse=True)
def trash_directory(monkeypatch, tmp_path):
    return create_temporary_trash(monkeypatch, tmp_path / "user")


@pytest.fixture
def collection(tmp_path):
    """A collection of three identical files, of which `keep/a.png` is the oldest, and one unrelated image."""
    image_directory = tmp_path / "images"
    for name in ("keep/a.png", "spare/b.png", "c.png"):
        save_pixels(image_directory / name, make_random_image(0))
    os.utime(image_directory / "keep/a.png", (1000, 1000))
    save_pixels(image_directory / "other.png", make_random_image(1))
    with ww.Collection(image_directory) as collection:
        collection.update("blocks")
        yield collection


def trash_and_get_refusals(collection, *names, **options):
    """Trash `names`, and return the joined refusal reasons, or "" if every file was moved."""
    assert names
    result = collection.trash(names, **options)
    assert len(result.moved) + len(result.refused) == len(names)
    assert not any(os.path.lexists(path) for path in result.moved)
    return " ".join(reason for _, reason in result.refused)


def modify_preserving_size_and_mtime(path):
    stat, data = path.stat(), path.read_bytes()
    path.write_bytes(data[:-1] + b"?")
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def test_trash_moves_copies_and_removes_them_from_index(collection, trash_directory):
    ((retained_path, *copies),) = collection.duplicates()
    assert not trash_and_get_refusals(collection, *copies)
    assert {path.name: path.read_bytes() for path in trash_directory.iterdir()} == dict.fromkeys(
        ["b.png", "c.png"], retained_path.read_bytes()
    )
    assert (len(collection), collection.duplicates()) == (2, [])
    assert "no group" in trash_and_get_refusals(collection, retained_path)


def test_trash_requires_one_retained_file_per_group(collection, trash_directory):
    assert "no real file" in trash_and_get_refusals(collection, "keep/a.png", "spare/b.png", "c.png")
    assert "no group" in trash_and_get_refusals(collection, "other.png", "missing.png")
    assert not trash_directory.exists()
    assert not trash_and_get_refusals(collection, "keep/a.png", "c.png")


@pytest.mark.parametrize("name", ["keep/a.png", "c.png"])
@pytest.mark.parametrize(
    ("change_file", "reason"),
    [(modify_preserving_size_and_mtime, "has changed"), (os.utime, "has changed"), (os.remove, "is gone")],
)
def test_trash_refuses_if_either_file_changed_since_indexing(collection, trash_directory, name, change_file, reason):
    change_file(collection.folder / name)
    assert reason in trash_and_get_refusals(collection, "c.png")
    assert not trash_directory.exists()


def test_trash_does_not_count_symlink_as_retained_file(collection, trash_directory):
    (collection.folder / "link.png").symlink_to("c.png")
    (collection.folder / "far.png").symlink_to("link.png")
    collection.update("blocks")
    assert "no real file" in trash_and_get_refusals(collection, "keep/a.png", "spare/b.png", "c.png")
    assert "far.png stays" in trash_and_get_refusals(collection, "c.png", "link.png")
    assert not trash_directory.exists()
    assert not trash_and_get_refusals(collection, "c.png", "link.png", "far.png")


def test_trash_refuses_if_retained_file_became_symlink_to_copy(collection):
    retained_path, copy = collection.folder / "keep/a.png", collection.folder / "c.png"
    retained_path.unlink()
    retained_path.symlink_to(copy)
    assert trash_and_get_refusals(collection, "c.png")
    assert retained_path.exists()


def test_trash_refuses_retained_file_reached_through_symlinked_directory(collection):
    image_directory = collection.folder
    shutil.copy2(image_directory / "keep/a.png", image_directory / "spare")
    collection.update("blocks")
    shutil.rmtree(image_directory / "spare")
    (image_directory / "spare").symlink_to("keep")
    assert "this very file" in trash_and_get_refusals(collection, "spare/a.png")
    assert (image_directory / "keep/a.png").exists()


def test_trash_moves_several_hard_links_of_retained_file(collection):
    for name in ("d.png", "e.png"):
        (collection.folder / name).hardlink_to(collection.folder / "keep/a.png")
    collection.update("blocks")
    assert not trash_and_get_refusals(collection, "d.png", "e.png", "c.png")
    assert (collection.folder / "keep/a.png").exists()


def test_trash_deletes_nothing_if_system_trash_is_unavailable(collection, trash_directory):
    trash_directory.parents[1].write_text("a file, where the trash would need a directory")
    assert "no trash" in trash_and_get_refusals(collection, "c.png")
    assert (collection.folder / "c.png").exists()


def test_trash_moves_similar_file_only_with_match_similar(collection):
    save_pixels(collection.folder / "mirrored.png", make_random_image(0)[:, ::-1])
    collection.update("blocks")
    assert "no plain copy" in trash_and_get_refusals(collection, "mirrored.png")
    assert not trash_and_get_refusals(collection, "mirrored.png", match="similar")
    with pytest.raises(ww.InputError, match="match must be one of"):
        collection.trash(["c.png"], match="all")


def test_trash_refuses_original_of_retained_reduction(collection):
    large = save_pixels(collection.folder / "large.png", paint_scene("cities", 0, 400))
    save_pixels(collection.folder / "small.jpg", downscale_pixels(ww.load_image(large), 200))
    collection.update("blocks")
    assert "detail of its own" in trash_and_get_refusals(collection, "large.png")
    assert "not identical" in trash_and_get_refusals(collection, "small.jpg", match="identical")
    assert not trash_and_get_refusals(collection, "small.jpg")


def test_trash_moves_companions_with_their_image(collection, trash_directory):
    for name in ("c.xmp", "c.png.json", "keep/a.xmp"):
        (collection.folder / name).write_text(name)
    assert "alone has its" in trash_and_get_refusals(collection, "c.png")
    result = collection.trash(["c.png"], match="similar")
    assert {path.name for path in result.companions} == {"c.xmp", "c.png.json"}
    assert {path.name for path in trash_directory.iterdir()} == {"c.png", "c.xmp", "c.png.json"}


def test_trash_leaves_companion_shared_with_another_image(collection, trash_directory):
    save_pixels(collection.folder / "c.bmp", make_random_image(0))
    (collection.folder / "c.txt").write_text("a caption")
    collection.update("blocks")
    assert not trash_and_get_refusals(collection, "c.bmp")
    assert [path.name for path in trash_directory.iterdir()] == ["c.bmp"]


def test_trash_refuses_image_whose_sidecar_was_written_after_classification(collection, trash_directory):
    duplicates = find_duplicates(collection.service.context)
    (collection.folder / "c.xmp").write_text("five stars")
    result = collection.service.files.remove_duplicates(
        duplicates, {collection.service.load_image("c.png").image_id}, SILENT_TASK
    )
    assert result.refused == [(collection.folder / "c.png", "it alone has its XMP file")]


@pytest.mark.parametrize("name", ["linked/d.png", "link.png", "My.photoslibrary/originals/d.png", "immich/d.png"])
def test_trash_refuses_files_outside_collection_or_in_managed_library(collection, trash_directory, tmp_path, name):
    outside = save_pixels(tmp_path / "outside" / "d.png", make_random_image(0))
    (collection.folder / "linked").symlink_to(outside.parent)
    (collection.folder / "link.png").symlink_to(outside)
    save_pixels(collection.folder / "My.photoslibrary/originals/d.png", make_random_image(0))
    save_pixels(collection.folder / "immich/d.png", make_random_image(0)).with_name(".immich").touch()
    collection.update("blocks")
    assert ("outside" if "link" in name else "another program") in trash_and_get_refusals(
        collection, name, match="similar"
    )
    assert not trash_directory.exists()


def test_trash_moves_read_only_file(collection, monkeypatch):
    # Root ignores file permissions, so `os.access` is patched instead.
    monkeypatch.setattr(os, "access", lambda path, mode, **_: not (mode & os.W_OK and str(path).endswith(".png")))
    assert not trash_and_get_refusals(collection, "c.png")


def test_trash_supports_file_system_without_inodes(collection, monkeypatch):
    lstat = Path.lstat
    monkeypatch.setattr(Path, "lstat", lambda path: os.stat_result((lstat(path)[0], 0, *lstat(path)[2:])))
    assert not trash_and_get_refusals(collection, "c.png")


def test_trash_resolves_windows_symlinks_and_reparse_points(collection, monkeypatch):
    (collection.folder / "link.png").symlink_to(collection.folder / "c.png")
    collection.update("blocks")
    readlink = os.readlink

    def read_link_as_windows(path):
        if not Path(path).is_symlink():
            raise ValueError("not a symbolic link")
        return "\\\\?\\" + readlink(path) if isinstance(path, Path) else readlink(path)

    monkeypatch.setattr(os, "readlink", read_link_as_windows)
    assert "link.png stays" in trash_and_get_refusals(collection, "c.png")
    assert not trash_and_get_refusals(collection, "spare/b.png")


def test_trash_erases_thumbnail_from_every_index(collection, data_directory):
    image_path = save_pixels(collection.folder / "spare/mirrored.png", make_random_image(0)[:, ::-1])
    collection.update("blocks")
    for directory in (collection.folder.parent, collection.folder / "spare"):
        with ww.Collection(directory) as overlapping:
            overlapping.update("blocks")
    thumbnail_bytes = collection.service.context.reader.index.images.read_thumbnail_jpeg(
        collection.service.context.load_image(image_path).image_id
    )[700:760]
    assert len(thumbnail_bytes) == 60
    assert sum(thumbnail_bytes in file.read_bytes() for file in data_directory.glob("indexes/*")) >= 3
    assert not trash_and_get_refusals(collection, image_path, match="similar")
    assert not any(thumbnail_bytes in file.read_bytes() for file in data_directory.glob("indexes/*"))


def test_trash_moves_video_only_if_copy_is_retained_and_never_moves_psd(collection, trash_directory):
    for name in ("c.MOV", "c.psd"):
        (collection.folder / name).write_text(name)
    assert "belongs with c.MOV" in trash_and_get_refusals(collection, "c.png", match="similar")
    shutil.copy(collection.folder / "c.MOV", collection.folder / "keep/a.mov")
    assert "alone has its PSD" in trash_and_get_refusals(collection, "c.png")
    assert not trash_and_get_refusals(collection, "c.png", match="similar")
    assert {path.name for path in trash_directory.iterdir()} == {"c.png", "c.MOV"}
