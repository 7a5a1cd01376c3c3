import pytest

DESERT, REEF, FOREST = "deserts/deserts-01.jpg", "reefs/reefs-01.jpg", "forests/forests-01.jpg"


@pytest.mark.parametrize("method", ["look", "look+colour", "blocks"])
def test_example_files_are_excluded_from_results(indexed_collection, scene_directory, method):
    hits = indexed_collection.search(DESERT, None, method=method, more=REEF, less=[FOREST])
    assert (len(hits), hits.hidden) == (57, 0)
    assert not {scene_directory / path for path in (DESERT, REEF, FOREST)} & {hit.path for hit in hits}


@pytest.mark.parametrize("exact", [True, False])
def test_dissimilar_positive_examples_each_retrieve_their_class(indexed_collection, small_shortlist, exact):
    hits = indexed_collection.search(DESERT, 8, more=[REEF], exact=exact)
    assert {"deserts", "reefs"} <= {hit.path.parent.name for hit in hits}


@pytest.mark.parametrize(
    "options", [{"query": DESERT}, {"query": DESERT, "region": (0, 0.4, 1, 1)}, {"colours": "d84"}]
)
def test_negative_example_penalises_only_similar_images(indexed_collection, options):
    scores_before = {hit.path: hit.score for hit in indexed_collection.search(top=None, **options)}
    negative = list(scores_before)[1]
    scores_after = {hit.path: hit.score for hit in indexed_collection.search(top=None, less=[negative], **options)}
    hits = indexed_collection.search(negative, None, method="colour" if "colours" in options else None, name="-02")
    farthest, *_, nearest = sorted(hits, key=lambda hit: hit.score)
    assert scores_after[nearest.path] < scores_before[nearest.path]
    assert scores_after[farthest.path] == pytest.approx(scores_before[farthest.path])
