"""Edits, undo, exchange and durability of the user's data."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.described_files import get_names, read_tree

import wwbrowser as ww
from wwbrowser.catalog import database
from wwbrowser.catalog.database import get_catalog_path
from wwbrowser.core.errors import StorageError

A, B, C = (f"reefs/reefs-0{number}.jpg" for number in (1, 2, 3))


def read_state(collection):
    details = [collection.get_details(hit) for hit in collection.search(top=None)]
    albums = {name: get_names(collection.get_album(name)) for name in collection.list_albums()}
    return (
        [(item.path.name, item.rating, item.flag, item.tags, item.keep) for item in details],
        albums,
        collection.list_searches(),
    )


def test_ratings_tags_and_flags_filter_and_leave_files_alone(collection):
    files = read_tree(collection.folder)
    collection.set_rating([A, B], 4)
    collection.add_tags(collection.search(min_rating=4), ["Best", "it's; DROP"])
    collection.add_tags(C, "best")
    collection.remove_tags([A], ["BEST"])
    collection.set_flag(B, "reject")
    assert get_names(collection.search(tag="best")) == ["reefs-02.jpg", "reefs-03.jpg"]
    assert get_names(collection.search(tag=["best", "it's; DROP"])) == ["reefs-02.jpg"]
    assert get_names(collection.search(A, tag="best", flag="not-rejected")) == ["reefs-03.jpg"]
    assert collection.list_tags() == {"Best": 2, "it's; DROP": 2}
    assert read_tree(collection.folder) == files


@pytest.mark.parametrize("arguments", [([A], 6), ([A], 2.5), ([A], True), ([A, "absent.jpg"], 3), ([A, 7], 3)])
def test_invalid_rating_changes_nothing(collection, arguments):
    with pytest.raises(ww.InputError):
        collection.set_rating(*arguments)
    assert collection.undo() is None


def test_album_keeps_its_order(collection):
    collection.add_to_album([C, A], "Board")
    collection.add_to_album([B, A], "board")
    assert get_names(collection.get_album("Board")) == ["reefs-03.jpg", "reefs-01.jpg", "reefs-02.jpg"]
    collection.add_to_album(B, "Board", before=C)
    collection.remove_from_album(C, "Board")
    assert get_names(collection.search(album="Board")) == ["reefs-02.jpg", "reefs-01.jpg"]


def test_saved_search_follows_its_renamed_example(collection):
    expected = collection.search(A, subfolder="forests", method="colour", save_as="Green")
    (collection.folder / A).rename(collection.folder / "renamed.jpg")
    assert collection.run_search("green") == expected


@pytest.mark.parametrize("seed", range(3))
def test_undo_restores_each_earlier_state_after_restart(collection, seed):
    rng, states = random.Random(seed), [read_state(collection)]
    paths = [hit.path for hit in collection.search(top=None)]
    edits = [
        lambda chosen: collection.set_rating(chosen, rng.randrange(1, 6)),
        lambda chosen: collection.set_flag(chosen, rng.choice(["pick", "reject"])),
        lambda chosen: collection.add_tags(chosen, rng.sample("abc", 2)),
        lambda chosen: collection.remove_tags(chosen, rng.choice("abc")),
        lambda chosen: collection.add_to_album(chosen, rng.choice("xy"), before=rng.choice(paths)),
        lambda chosen: collection.set_keep(chosen, rng.random() < 0.5),
        lambda chosen: [collection.delete_album(name) for name in list(collection.list_albums())[:1]],
    ]
    for _ in range(14):
        rng.choice(edits)(rng.sample(paths, 4))
        if (state := read_state(collection)) != states[-1]:
            states.append(state)
    collection.close()
    ww.forget_index(collection.folder)
    with ww.Collection(collection.folder) as reopened:
        for state in reversed(states):
            assert read_state(reopened) == state
            assert (reopened.undo() is None) == (state is states[0])


def test_export_and_import_restore_data_for_moved_collection(collection, tmp_path, monkeypatch):
    collection.set_rating(A, 3)
    collection.add_tags([A, B], ["é", "b"])
    collection.set_flag(B, "pick")
    collection.set_keep(C)
    collection.add_to_album([C, A], "Board")
    collection.search(tag="b", save_as="Tagged")
    expected = read_state(collection)
    ww.export_catalog(path := tmp_path / "catalog.json")
    path.write_text(path.read_text(), "utf-8-sig")
    shutil.move(shutil.copytree(collection.folder, tmp_path / "copy"), moved := tmp_path / "moved")
    shutil.rmtree(collection.folder)
    monkeypatch.setenv("WWBROWSER_HOME", str(tmp_path / "new home"))
    with ww.Collection(moved) as other:
        empty_state = read_state(other)
        assert ww.import_catalog(path) == ww.import_catalog(path) == 3
        assert read_state(other) == expected
        other.undo()
        assert read_state(other) == empty_state


@pytest.mark.parametrize(
    "member", [{"version": 2}, {"format": "x"}, {"albums": {"a": [9]}}, {"pictures": [{"files": []}]}, {"library": 3}]
)
def test_invalid_import_names_file_and_changes_nothing(collection, tmp_path, member):
    collection.set_rating(A, 3)
    ww.export_catalog(path := tmp_path / "catalog.json")
    collection.undo()
    path.write_text(json.dumps(json.loads(path.read_text()) | member))
    with pytest.raises(ww.InputError, match=r"catalog\.json cannot be imported"):
        ww.import_catalog(path)
    assert not collection.search(min_rating=1)


def test_damaged_catalog_is_never_replaced_and_blocks_only_what_needs_it(image_directory, caplog):
    get_catalog_path().parent.mkdir()
    get_catalog_path().write_bytes(data := b"damaged" * 1000)
    shutil.copy(image_directory / A, image_directory / "copy.jpg")
    with ww.Collection(image_directory) as collection:
        assert collection.search(A)
        for operation in (
            lambda: collection.set_rating(A, 1),
            lambda: collection.search(tag="a"),
            lambda: collection.trash(["copy.jpg"]),
        ):
            with pytest.raises(StorageError, match=r"is damaged .* left as it is"):
                operation()
    assert get_catalog_path().read_bytes() == data
    assert len(caplog.records) == 1


def test_catalog_is_backed_up_before_migration_and_newer_one_is_refused(collection, monkeypatch):
    collection.add_tags(A, "only")
    with monkeypatch.context() as patch:
        patch.setattr(
            database,
            "MIGRATIONS",
            (*database.MIGRATIONS, lambda connection: connection.execute("DELETE FROM annotations")),
        )
        database.CatalogDatabase().close()
    with closing(sqlite3.connect(get_catalog_path().with_suffix(".version-1.backup"))) as backup:
        assert backup.execute("SELECT name FROM annotations").fetchall() == [("only",)]
    with pytest.raises(StorageError, match="newer wwbrowser"):
        collection.add_tags(A, "more")


def test_full_disk_raises_and_loses_nothing(collection):
    collection.add_tags(A, "before")
    code = (
        "import resource, signal, sys, wwbrowser\n"
        "collection = wwbrowser.Collection(sys.argv[1])\n"
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000))\n"
        "collection.add_tags(sys.argv[2], [f'{number:0200}' for number in range(2000)])"
    )
    process = subprocess.run([sys.executable, "-c", code, collection.folder, A], capture_output=True, text=True)
    assert "the disk is full" in process.stderr
    assert collection.list_tags() == {"before": 1}
