import threading
from contextlib import closing

import pytest
from support.event_loop import WAIT_TIMEOUT_S
from support.image_factory import make_random_image, save_pixels

from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.gui.models.index_scheduler import IndexScheduler, UpdateState
from wwbrowser.search.query import PaletteQuery
from wwbrowser.services.collection_service import CollectionService


@pytest.fixture
def service(image_directory):
    with closing(CollectionService(image_directory)) as opened:
        yield opened


def create_scheduler(service, loop, method="blocks", before_scan=lambda: None) -> IndexScheduler:
    scheduler = IndexScheduler(service, loop.tasks, parse_methods(method), "kruskal", before_scan)
    scheduler.start()
    return scheduler


def test_start_indexes_and_maps_and_an_unchanged_rescan_is_silent(service, loop):
    scheduler, events = create_scheduler(service, loop), []
    loop.run_until_idle()
    assert (scheduler.state, scheduler.report.added, len(scheduler.layout_map.xy)) == (UpdateState.IDLE, 15, 15)
    scheduler.context_changed.connect(lambda: events.append("context"))
    scheduler.layout_changed.connect(lambda: events.append("layout"))
    scheduler.changed.connect(lambda: scheduler.progress and events.append(scheduler.progress))
    scheduler.request_rescan()
    loop.run_until_idle()
    assert (scheduler.report.added, events) == (0, [])


def test_changes_during_an_update_cause_exactly_one_further_scan(service, loop):
    scans = []
    scheduler = create_scheduler(service, loop, before_scan=lambda: scans.append(1))
    for _ in range(3):
        scheduler.request_rescan()
    assert scheduler.state is UpdateState.RESCAN_PENDING
    loop.run_until_idle()
    assert (len(scans), scheduler.state) == (2, UpdateState.IDLE)


def test_stopped_scheduler_ignores_rescans_until_it_is_started(service, loop):
    may_scan = threading.Event()
    scheduler = create_scheduler(service, loop, before_scan=lambda: may_scan.wait(WAIT_TIMEOUT_S))
    scheduler.stop()
    may_scan.set()
    save_pixels(service.roots.single_directory / "new.png", make_random_image(0))
    scheduler.request_rescan()
    loop.run_until_idle()
    assert (scheduler.is_stopped, service.count_images()) == (True, 0)
    scheduler.start()
    loop.run_until_idle()
    assert service.count_images() == 16


@pytest.mark.parametrize(("method", "expected_restart"), [("blocks", True), ("look", False)])
def test_palette_query_restarts_only_if_its_descriptors_are_missing(service, loop, method, expected_restart):
    scheduler = create_scheduler(service, loop, method)
    loop.run_until_idle()
    scheduler.set_query(query := PaletteQuery(methods=scheduler.methods, palette=((0x1B4D2A, 1.0),)))
    assert scheduler.is_busy == expected_restart
    loop.run_until_idle()
    assert len(service.search_images(query, None, SILENT_TASK, update_first=False)) == 15


def test_error_stops_the_scheduler_and_is_reported(service, loop):
    scheduler = create_scheduler(service, loop, before_scan=lambda: 1 / 0)
    loop.run_until_idle()
    assert scheduler.is_stopped
    assert [type(error) for error in loop.errors] == [ZeroDivisionError]
