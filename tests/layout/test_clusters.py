import csv
import shutil

import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.core.resources import get_resource_path
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.layout.cluster_names import list_prompts, load_vocabulary, select_word


def compute_agreement(clusters):
    pairs = [(path.parent.name, index) for index, cluster in enumerate(clusters) for path in cluster.paths]
    return adjusted_mutual_info_score(*zip(*pairs, strict=True))


def test_levels_are_nested_partitions_that_follow_the_classes(indexed_collection):
    coarse, medium, fine = (indexed_collection.find_clusters(level=level) for level in ("coarse", "medium", "fine"))
    assert compute_agreement(medium) > 0.6
    assert len(coarse) < len(medium) <= len(fine)
    for parents, children in ((coarse, medium), (medium, fine)):
        assert sorted(path for cluster in children for path in cluster.paths) == sorted(indexed_collection.map().paths)
        assert all(any(set(child.paths) <= set(parent.paths) for parent in parents) for child in children)
    assert [len(cluster.paths) for cluster in medium] == sorted(
        (len(cluster.paths) for cluster in medium), reverse=True
    )
    assert {cluster.label for cluster in medium} == {None}


@pytest.mark.parametrize("image_count", [0, 1, 2, 5])
@pytest.mark.parametrize("level", ["coarse", "fine"])
def test_tiny_collection_is_partitioned(tmp_path, image_count, level):
    for index in range(image_count):
        save_pixels(tmp_path / f"{index}.png", make_random_image(index // 2))
    with ww.Collection(tmp_path) as collection:
        assert sum(len(cluster.paths) for cluster in collection.find_clusters(level=level)) == image_count


def test_invalid_options_are_refused(indexed_collection):
    with pytest.raises(ww.InputError, match="blocks cannot find clusters"):
        indexed_collection.find_clusters("blocks")
    with pytest.raises(ww.InputError, match="level must be"):
        indexed_collection.find_clusters(level="huge")


def test_command_prints_the_clusters_of_the_api(indexed_collection, run_cli):
    rows = list(csv.DictReader(run_cli("clusters", indexed_collection.folder)[1].splitlines()))
    assert [row["path"] for row in rows if row["cluster"] == "2"] == list(
        map(str, indexed_collection.find_clusters()[1].paths)
    )


def test_word_must_fit_most_images():
    logits = np.full((10, 3), -15.0)
    logits[:5, 0], logits[5:, 1] = 0, 0
    assert select_word(logits) is None
    logits[:, 2] = -3
    assert select_word(logits) == 2
    assert select_word(logits - 10) is None


def test_vocabulary_has_no_repeated_word():
    assert len(set(load_vocabulary())) == len(load_vocabulary()) > 800


def test_recorded_vocabulary_is_that_of_the_published_model(real_models):
    network, prompts = TEXT_METHOD.load_network(), list_prompts()
    recorded = np.load(get_resource_path(f"{network.get_vocabulary_name(prompts)}.npy"))
    assert all(recorded[index] @ network.embed_text(prompts[index]) > 0.98 for index in (0, 500, -1))


def test_semantic_clusters_of_photographs_are_pure_and_named(real_models, real_data_directory, tmp_path):
    expected_labels = {"panda": "panda", "laptop": "laptop", "stop_sign": "stop sign", "watch": "watch"}
    for name in expected_labels:
        (tmp_path / name).mkdir()
        for path in sorted((real_data_directory / "things" / name).iterdir())[:10]:
            shutil.copy(path, tmp_path / name)
    with ww.Collection(tmp_path) as collection:
        clusters = collection.find_clusters("semantic")
    assert compute_agreement(clusters) > 0.9
    assert {cluster.paths[0].parent.name: cluster.label for cluster in clusters} == expected_labels
