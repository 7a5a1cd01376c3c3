import threading

import pytest
from support.event_loop import WAIT_TIMEOUT_S

from wwbrowser.core.tasks import Progress, Stage


def test_runner_drops_a_finished_result_that_was_superseded_before_delivery(loop):
    runner, results = loop.tasks.create_runner(), []
    runner.submit(lambda _: "first", results.append)
    runner.wait_for_task(WAIT_TIMEOUT_S)
    runner.submit(lambda _: "second", results.append)
    loop.run_until_idle()
    assert results == ["second"]


def test_runner_cancels_the_running_task_and_skips_the_queued_one(loop):
    runner, calls, is_running, may_finish = loop.tasks.create_runner(), [], threading.Event(), threading.Event()

    def block_until_released(task):
        is_running.set()
        may_finish.wait(WAIT_TIMEOUT_S)
        calls.append(task.token.is_cancelled)
        task.token.raise_if_cancelled()

    runner.submit(block_until_released)
    assert is_running.wait(WAIT_TIMEOUT_S)
    runner.submit(lambda _: calls.append("skipped"))
    runner.submit(lambda _: calls.append("latest"))
    may_finish.set()
    loop.run_until_idle()
    assert calls == [True, "latest"]
    assert not loop.errors


def test_runner_reports_progress_then_the_error_then_the_end(loop):
    events = []
    runner = loop.tasks.create_runner(events.append, events.append)
    error = ValueError()

    def report_and_fail(task):
        task.report_progress(Stage.SEARCHING, 1, 2)
        raise error

    runner.submit(report_and_fail)
    loop.run_until_idle()
    assert events == [Progress(Stage.SEARCHING, 1, 2), error, None]


def test_closed_group_cancels_the_reads_of_its_children(loop):
    runner, results = loop.tasks.create_child().create_runner(), []
    runner.submit(lambda task: task.token.raise_if_cancelled(WAIT_TIMEOUT_S), results.append)
    loop.tasks.close(WAIT_TIMEOUT_S)
    runner.submit(lambda _: "after close", results.append)
    loop.run_until_idle()
    assert (results, loop.errors) == ([], [])


def test_writes_run_in_order_and_outlive_their_group(loop):
    group, calls, results, may_start = loop.tasks.create_child(), [], [], threading.Event()
    group.submit_write(lambda _: may_start.wait(WAIT_TIMEOUT_S), results.append)
    for index in range(3):
        group.submit_write(lambda task, index=index: calls.append((index, task.token.is_cancelled)), results.append)
    group.close()
    group.write_queue.call_after_pending(lambda: calls.append("release"))
    may_start.set()
    group.write_queue.close()
    assert calls == [(0, False), (1, False), (2, False), "release"]
    loop.run_until_idle()
    assert not results


@pytest.mark.parametrize("is_closed", [False, True])
def test_write_error_reaches_the_window_once_its_dialog_is_closed(loop, is_closed):
    group, dialog_errors = loop.tasks.create_child(), []
    group.submit_write(lambda _: 1 / 0, print, on_error=dialog_errors.append)
    if is_closed:
        group.close()
    loop.run_until_idle()
    assert (len(loop.errors), len(dialog_errors)) == ((1, 0) if is_closed else (0, 1))
