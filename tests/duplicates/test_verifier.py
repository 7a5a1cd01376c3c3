import os

import pytest
from PIL import Image

import wwbrowser as ww
from wwbrowser.duplicates import file_verification
from wwbrowser.indexing.workers.local import LocalWorkers


def load_reduction(path):
    return Image.fromarray(ww.load_image(path)).resize((320, 213))


def test_verifier_reuses_stored_verdicts_without_decoding(photo, write_file, classify_files, monkeypatch):
    write_file("b.jpg", load_reduction(write_file("a.jpg", photo)))
    expected = classify_files()
    monkeypatch.delattr(file_verification, "read_full_resolution_image")
    assert classify_files() == expected == {"a.jpg": "keep", "b.jpg": "copy"}


@pytest.mark.worker_processes
def test_worker_crash_fails_only_its_pair_and_is_not_stored(photo, write_file, tmp_path, monkeypatch, make_photo):
    for name, image in (("a", photo), ("b", make_photo(0, "reefs"))):
        write_file(f"{name} small.jpg", load_reduction(write_file(f"{name}.jpg", image)))

    def crash_on_first_group(function, pairs):
        if pairs[0][0].path.name == "a.jpg":
            os._exit(1)
        return function(pairs)

    with ww.Collection(tmp_path / "images") as collection, monkeypatch.context() as patch:
        collection.update(neighbours=False)
        submit = LocalWorkers.submit
        patch.setattr(
            LocalWorkers, "submit", lambda workers, *arguments: submit(workers, crash_on_first_group, *arguments)
        )
        assert [list(group.reasons.values()) for group in collection.duplicates()] == [
            ["could not be checked"],
            [],
        ]
        patch.undo()
        assert [len(group.removable) for group in collection.duplicates()] == [1, 1]
