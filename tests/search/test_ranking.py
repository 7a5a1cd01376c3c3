import shutil

import pytest
from support.image_factory import make_flat_image, make_random_image, save_pixels

import wwbrowser as ww


@pytest.mark.parametrize("method", ["blocks", None])
def test_exact_copy_ranks_before_mirrored_and_flat_images(tmp_path, method):
    pixels = make_flat_image(255, (50, 60))
    pixels[:10, :10] = 0
    images = {"query": pixels, "a-mirror": pixels[:, ::-1], "b-white": make_flat_image(255), "z-copy": pixels}
    for name, image in images.items():
        save_pixels(tmp_path / f"{name}.png", image)
    with ww.Collection(tmp_path) as collection:
        hits = collection.search(tmp_path / "query.png", method=method)
    assert hits[0].path.name == "z-copy.png"
    assert hits[0].score >= hits[1].score >= hits[2].score


@pytest.mark.parametrize("options", [{}, {"more": make_random_image(1)}, {"region": (0.2, 0.2, 0.8, 0.8)}])
@pytest.mark.parametrize("is_shortlisted", [False, True])
def test_identical_files_rank_adjacently(scene_directory, tmp_path, request, options, is_shortlisted):
    if is_shortlisted:
        request.getfixturevalue("small_shortlist")
    directory = shutil.copytree(scene_directory, tmp_path / "images")
    shutil.copytree(scene_directory, directory / "backup")
    with ww.Collection(directory) as collection:
        hits = collection.search(make_random_image(0), 12, **options)
    assert len(hits) == 12
    for first, second in zip(hits[::2], hits[1::2], strict=True):
        assert (first.path.name, first.score, first.area) == (second.path.name, second.score, second.area)


def test_significance_hides_and_counts_rejected_matches(scene_directory):
    with ww.Collection(scene_directory) as collection:
        all_hits = collection.search("forests/forests-01.jpg", top=None, method="pixels")
        filtered_hits = collection.search("forests/forests-01.jpg", top=None, method="pixels", significance=1e-20)
    assert 0 < len(filtered_hits) < 59
    assert filtered_hits == [hit for hit in all_hits if hit.pvalue >= 1e-20]
    assert (all_hits.hidden, filtered_hits.hidden) == (0, 59 - len(filtered_hits))


def test_significance_is_rejected_for_histogram_method(indexed_collection):
    with pytest.raises(ww.InputError, match="no significance"):
        indexed_collection.search("reefs/reefs-01.jpg", method="hist-kl", significance=0.05)
