import csv
import shutil

import pytest
from support.described_files import read_tree

import wwbrowser as ww

KINDS = ("deserts", "forests", "reefs", "winter")


@pytest.fixture
def create_collection(scene_directory, tmp_path):
    """A factory that takes the directory of each scene, by its kind and its number from 1 to 5."""
    collections = []

    def create(get_directory):
        for kind in KINDS:
            for number, path in enumerate(sorted((scene_directory / kind).iterdir()), 1):
                (directory := tmp_path / "set" / get_directory(kind, number)).mkdir(parents=True, exist_ok=True)
                shutil.copy(path, directory / f"{kind}{number}.jpg")
        collections.append(ww.Collection(tmp_path / "set"))
        return collections[0]

    yield create
    collections[0].close()


def summarize(collection, suggestions):
    return [
        (
            item.path.stem,
            item.label,
            item.suggested_label,
            item.target_folder and item.target_folder.relative_to(collection.folder).as_posix(),
        )
        for item in suggestions
    ]


def test_errors_precede_proposals_and_accepting_moves_in_one_operation(create_collection):
    collection = create_collection(
        lambda kind, number: {("reefs", 1): "deserts", ("forests", 2): ""}.get((kind, number), kind)
    )
    suggestions, files = collection.suggest_labels(), read_tree(collection.folder)
    assert summarize(collection, suggestions) == [
        ("reefs1", "deserts", "reefs", "reefs"),
        ("forests2", None, "forests", "forests"),
    ]
    assert all(0 < item.confidence <= 1 for item in suggestions)
    assert len(collection.accept_labels(suggestions).moved) == 2
    assert collection.suggest_labels() == []
    collection.undo()
    assert read_tree(collection.folder) == files


def test_move_stays_within_its_split(create_collection):
    collection = create_collection(
        lambda kind, number: (
            f"{'test' if number < 2 else 'train'}/{'deserts' if (kind, number) == ('reefs', 1) else kind}"
        )
    )
    assert summarize(collection, collection.suggest_labels()) == [("reefs1", "deserts", "reefs", "test/reefs")]


def test_unlabelled_image_goes_to_the_largest_split(create_collection):
    collection = create_collection(
        lambda kind, number: "" if (kind, number) == ("reefs", 5) else f"{'test' if number < 2 else 'train'}/{kind}"
    )
    assert summarize(collection, collection.suggest_labels()) == [("reefs5", None, "reefs", "train/reefs")]


def test_label_at_chosen_depth(create_collection):
    collection = create_collection(
        lambda kind, number: f"{'deserts' if (kind, number) == ('reefs', 1) else kind}/day {number % 2}"
    )
    assert summarize(collection, collection.suggest_labels(depth=1)) == [("reefs1", "deserts", "reefs", "reefs/day 1")]


def test_tags_as_labels_are_retagged_or_dismissed(create_collection):
    collection = create_collection(lambda kind, number: "")
    with pytest.raises(ww.InputError, match="at least two"):
        collection.suggest_labels()
    for kind in KINDS:
        collection.add_tags(collection.search(name=kind)[1:], kind)
    collection.add_tags("reefs1.jpg", "deserts")
    error, *proposals = collection.suggest_labels(labels="tags")
    assert summarize(collection, [error]) == [("reefs1", "deserts", "reefs", None)]
    assert {(item.path.stem, item.suggested_label) for item in proposals} == {
        (f"{kind}1", kind) for kind in KINDS if kind != "reefs"
    }
    collection.accept_labels(error)
    collection.dismiss_labels(proposals[:2])
    assert collection.get_details("reefs1.jpg").tags == ["reefs"]
    assert [item.path for item in collection.suggest_labels(labels=KINDS)] == [proposals[2].path]


def test_command_exports_labels_as_inert_csv_and_accepts(create_collection, run_cli, tmp_path):
    collection = create_collection(lambda kind, number: "=" + ("deserts" if (kind, number) == ("reefs", 1) else kind))
    assert run_cli("labels", collection.folder, "--accept", "--yes")[1].count("\n") == 2
    run_cli("labels", collection.folder, "--out", tmp_path / "labels.csv")
    with (tmp_path / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 20
    assert all(row["label"] == "'=" + row["path"].rpartition("/")[2][:-5] for row in rows)
