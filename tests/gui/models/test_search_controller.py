from dataclasses import replace

import pytest
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.search.filters import NameFilter


@pytest.fixture
def collection(image_directory):
    with ww.Collection(image_directory) as opened:
        opened.update()
        yield opened


@pytest.fixture
def selection():
    return Selection()


@pytest.fixture
def search(collection, loop, selection) -> SearchController:
    controller = SearchController(collection.service, loop.tasks, selection, parse_methods(None), lambda _: None)
    controller.refresh_results()
    loop.run_until_idle()
    return controller


def test_only_the_latest_query_is_answered(search, loop, selection, collection):
    first_id, second_id = search.ranking.image_ids[:2].tolist()
    answered_ids = []
    search.results_changed.connect(lambda: answered_ids.append(search.ranking.query.image.image_id))
    search.search_by_image(first_id)
    loop.run_until(lambda: search.query.is_ranked)
    search.submit_query(replace(search.query, image=collection.service.context.load_indexed_image(second_id)))
    loop.run_until_idle()
    assert answered_ids == [second_id]
    assert selection.current_id == search.ranking.image_ids[0]


def test_history_restores_the_selection_and_keeps_the_current_filters(search, loop, selection):
    image_ids = search.ranking.image_ids.tolist()
    selection.select_images(image_ids[7])
    search.search_by_image(image_ids[0])
    loop.run_until_idle()
    search.adjust_query(replace(search.query, filters=(NameFilter("forests"),)))
    search.navigate_history(-1)
    loop.run_until_idle()
    assert not search.history.can_move(-1)
    assert search.ranking.image_ids.tolist() == image_ids[5:10]
    assert selection.current_id == image_ids[7]
    search.list_outliers("collection")
    assert not search.history.can_move(1)


def test_selection_follows_a_file_through_an_edit(search, loop, selection, collection):
    image = search.ranking.images.get_record(3)
    selection.select_images(image.image_id)
    save_pixels(image.path, make_random_image(0))
    collection.update()
    search.refresh_results()
    loop.run_until_idle()
    assert selection.current_id != image.image_id
    assert search.list_selected_paths() == [str(image.path)]


def test_feedback_moves_an_image_between_the_positive_and_negative_examples(search, loop, selection):
    query_id, example_id = search.ranking.image_ids[:2].tolist()
    search.search_by_image(query_id)
    loop.run_until_idle()
    for is_positive, expected in ((True, ([example_id], [])), (False, ([], [example_id]))):
        selection.select_images(example_id)
        search.add_feedback(is_positive=is_positive)
        loop.run_until_idle()
        assert (
            tuple([image.image_id for image in images] for images in (search.query.more, search.query.less)) == expected
        )


def test_feedback_given_in_quick_succession_is_all_applied(search, loop, selection):
    query_id, positive_id, negative_id = search.ranking.image_ids[:3].tolist()
    search.search_by_image(query_id)
    loop.run_until_idle()
    for image_id in (positive_id, negative_id):
        selection.select_images(image_id)
        search.add_feedback(is_positive=image_id == positive_id)
    loop.run_until_idle()
    assert [image.image_id for image in search.query.all_examples] == [query_id, positive_id, negative_id]
