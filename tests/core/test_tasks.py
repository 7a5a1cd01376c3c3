"""Progress reporting and cancellation."""

import threading

import pytest

from wwbrowser.core.errors import CancelledError
from wwbrowser.core.tasks import CancellationToken, Progress, Stage, TaskContext


def test_token_raises_only_after_cancel():
    token = CancellationToken()
    token.raise_if_cancelled()
    token.raise_if_cancelled(wait_s=0.001)
    assert not token.is_cancelled
    token.cancel()
    assert token.is_cancelled
    with pytest.raises(CancelledError):
        token.raise_if_cancelled()


def test_token_wait_detects_cancel_from_another_thread():
    token = CancellationToken()
    threading.Timer(0.05, token.cancel).start()
    with pytest.raises(CancelledError):
        token.raise_if_cancelled(wait_s=20)


def test_tasks_have_independent_tokens():
    TaskContext().token.cancel()
    assert not TaskContext().token.is_cancelled


def test_task_passes_progress_to_callback():
    events = []
    task = TaskContext(events.append)
    task.report_progress(Stage.SCANNING)
    task.report_progress(Stage.EXTRACTING, 2, 5)
    assert events == [Progress(Stage.SCANNING, 0, 0), Progress(Stage.EXTRACTING, 2, 5)]


@pytest.mark.parametrize("has_callback", [True, False])
def test_cancelled_task_raises_before_calling_callback(has_callback):
    events = []
    task = TaskContext(events.append if has_callback else None)
    task.token.cancel()
    with pytest.raises(CancelledError):
        task.report_progress(Stage.SCANNING)
    assert events == []


def test_callback_exception_propagates():
    def fail(_progress):
        raise ValueError("callback failed")

    with pytest.raises(ValueError, match="callback failed"):
        TaskContext(fail).report_progress(Stage.SCANNING)


def test_forward_progress_applies_outer_token_to_nested_task():
    events = []
    outer = TaskContext(events.append)
    inner = TaskContext(outer.forward_progress)
    inner.report_progress(Stage.SEARCHING, 1, 2)
    outer.token.cancel()
    with pytest.raises(CancelledError):
        inner.report_progress(Stage.SEARCHING, 2, 2)
    assert events == [Progress(Stage.SEARCHING, 1, 2)]


def test_step_callback_omits_step_zero_but_checks_token():
    events = []
    task = TaskContext(events.append)
    on_step = task.create_step_callback(Stage.SEARCHING, 10)
    on_step(0)
    on_step(4)
    assert events == [Progress(Stage.SEARCHING, 4, 10)]
    task.token.cancel()
    with pytest.raises(CancelledError):
        on_step(0)
