"""Moves, copies, the trash and their undo."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.described_files import get_names, read_tree
from support.temporary_trash import create_temporary_trash

import wwbrowser as ww

A, B = "reefs/reefs-01.jpg", "reefs/reefs-02.jpg"


@pytest.fixture
def trash_directory(monkeypatch, tmp_path):
    return create_temporary_trash(monkeypatch, tmp_path / "home")


@pytest.fixture
def collection(image_directory, trash_directory):
    for name in ("reefs-01.xmp", "reefs-01.jpg.json"):
        (image_directory / "reefs" / name).write_text(name)
    with ww.Collection(image_directory) as collection:
        collection.update()
        yield collection


@pytest.fixture(params=[None, errno.EXDEV, errno.EPERM], ids=["same drive", "other drive", "no hard links"])
def file_system(request, monkeypatch):
    link = os.link

    def link_within_directory(source, target, **options):
        if request.param == errno.EPERM or (request.param and Path(source).parent != Path(target).parent):
            raise OSError(request.param, os.strerror(request.param))
        link(source, target, **options)

    monkeypatch.setattr(os, "link", link_within_directory)


def test_move_takes_companions_and_data_replaces_nothing_and_is_undone(collection, file_system, run_cli):
    (target := collection.folder / "best").mkdir()
    (target / "reefs-01.xmp").write_text("another picture's")
    files = read_tree(collection.folder)
    collection.set_rating(A, 5)
    result = collection.move([A, B], target)
    assert (len(result.moved), len(result.companions), result.refused) == (2, 2, [])
    assert sorted(read_tree(target)) == [
        "reefs-01 (2).jpg",
        "reefs-01 (2).jpg.json",
        "reefs-01 (2).xmp",
        "reefs-01.xmp",
        "reefs-02.jpg",
    ]
    assert get_names(collection.search(min_rating=5)) == ["reefs-01 (2).jpg"]
    assert run_cli("undo") == (0, "", f"Undone: Move 2 pictures to {target}\n")
    assert read_tree(collection.folder) == files
    assert get_names(collection.search(min_rating=5)) == ["reefs-01.jpg"]


def test_sidecar_that_two_pictures_share_reaches_both(collection, tmp_path):
    shutil.copy(collection.folder / B, collection.folder / "reefs/reefs-01.png")
    files = read_tree(collection.folder)
    collection.move([A], tmp_path / "one")
    assert (tmp_path / "one/reefs-01.xmp").exists()
    assert (collection.folder / "reefs/reefs-01.xmp").exists()
    collection.undo()
    collection.move([A, "reefs/reefs-01.png"], tmp_path / "both")
    assert sorted(read_tree(tmp_path / "both")) == ["reefs-01.jpg", "reefs-01.jpg.json", "reefs-01.png", "reefs-01.xmp"]
    assert not (collection.folder / "reefs/reefs-01.xmp").exists()
    collection.undo()
    assert (read_tree(collection.folder), read_tree(tmp_path / "one"), read_tree(tmp_path / "both")) == (files, {}, {})


def test_failed_companion_puts_its_picture_back(collection, tmp_path, monkeypatch):
    link, files = os.link, read_tree(collection.folder)

    def fail_for_sidecar(source, target, **options):
        if str(source).endswith(".xmp"):
            raise FileExistsError(errno.EEXIST, "taken")
        link(source, target, **options)

    monkeypatch.setattr(os, "link", fail_for_sidecar)
    assert collection.move([A], tmp_path / "out").refused == [(collection.folder / A, "taken")]
    assert (read_tree(collection.folder), read_tree(tmp_path / "out"), collection.undo()) == (files, {}, None)


def test_kept_and_protected_files_do_not_move(collection, tmp_path):
    collection.set_keep(A)
    collection.set_protected("forests")
    result = collection.move([A, "forests/forests-01.jpg"], tmp_path / "out")
    assert [reason for _, reason in result.refused] == ["it is marked to stay", "it is in a protected folder"]


@pytest.mark.parametrize("action", ["move", "trash"])
def test_undo_overwrites_nothing_and_can_be_repeated(collection, tmp_path, trash_directory, action):
    path = shutil.copy(collection.folder / B, collection.folder / "copy.jpg")
    collection.update()
    result = collection.move([path], tmp_path / "out") if action == "move" else collection.trash([path])
    assert result.moved == [path]
    path.write_bytes(b"new")
    result = collection.undo()
    assert (result.is_complete, result.refused, path.read_bytes()) == (
        False,
        [(path, "another file has taken its name")],
        b"new",
    )
    path.unlink()
    assert collection.undo().is_complete
    assert path.read_bytes() == (collection.folder / B).read_bytes()
    assert not read_tree(tmp_path / "out") | read_tree(trash_directory.parent)


def test_undone_trash_restores_companions_and_data_and_emptied_trash_is_reported(collection, trash_directory):
    path = shutil.copy(collection.folder / A, collection.folder / os.fsdecode(b"copy \xff%.jpg"))
    shutil.copy(collection.folder / "reefs/reefs-01.xmp", path.with_suffix(".xmp"))
    collection.set_rating(path, 2)
    files = read_tree(collection.folder)
    assert collection.trash([path], match="similar").companions == [path.with_suffix(".xmp")]
    assert not collection.search(min_rating=2)
    assert not collection.undo().refused
    assert (read_tree(collection.folder), get_names(collection.search(min_rating=2))) == (files, [path.name])
    collection.trash([path], match="similar")
    shutil.rmtree(trash_directory)
    assert {reason for _, reason in collection.undo().refused} == {"it was not found in the trash"}
    assert collection.undo().description == "Rate 1 picture 2 stars"


def test_numbered_copy_takes_companions_and_undo_spares_edited_copy(collection, tmp_path):
    copies = ww.copy_pictures([collection.folder / B, collection.folder / A], tmp_path / "out", numbered=True)
    assert sorted(read_tree(tmp_path / "out")) == [
        "01 reefs-02.jpg",
        "02 reefs-01.jpg",
        "02 reefs-01.jpg.json",
        "02 reefs-01.xmp",
    ]
    copies[0].write_bytes(b"edited")
    assert len(collection.undo().refused) == 1
    assert read_tree(tmp_path / "out") == {"01 reefs-02.jpg": b"edited"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_fifty_kills_lose_nothing_that_was_acknowledged(image_directory):
    for path in image_directory.rglob("*.jpg"):
        path.with_suffix(".xmp").write_text(path.name)
    with ww.Collection(image_directory) as collection:
        collection.update()
    command = [sys.executable, Path(__file__).with_name("killed_organizer.py"), image_directory, "50"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    # Kills must have hit the tagging, the move and the undo.
    assert min(map(int, process.stdout.split())) >= 3, process.stdout
