import numpy as np
from support.image_factory import make_flat_image

import wwbrowser as ww


def test_unrelated_query_has_only_weak_matches(scene_directory):
    noise = np.random.default_rng(0).integers(256, size=(120, 200, 3), dtype=np.uint8)
    with ww.Collection(scene_directory) as collection:
        assert collection.search(noise, 1)[0].score < 25
        assert collection.search(make_flat_image((255, 0, 255)), 1)[0].score < 25
        assert collection.search("forests/forests-01.jpg", 1)[0].score > 40


def test_weak_label_separates_classes_on_corel1k(real_data_directory, tmp_path):
    for path in sorted((real_data_directory / "corel1k").glob("*/*.jpg"))[::5]:
        (tmp_path / f"{path.parent.name}-{path.name}").symlink_to(path)
    relevant_labels, irrelevant_labels = [], []
    with ww.Collection(tmp_path) as collection:
        for query_path in sorted(tmp_path.iterdir())[::5]:
            for rank, hit in enumerate(collection.search(query_path, None)):
                if hit.path.name.split("-")[0] != query_path.name.split("-")[0]:
                    irrelevant_labels.append(hit.label)
                elif rank < 10:
                    relevant_labels.append(hit.label)
    assert relevant_labels.count("Weak match") < 0.08 * len(relevant_labels)
    assert irrelevant_labels.count("Weak match") > 0.7 * len(irrelevant_labels)
