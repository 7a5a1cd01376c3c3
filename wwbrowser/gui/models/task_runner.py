"""Background execution. For resumable work the latest request wins; writes to users' files run to completion."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from wwbrowser.core.tasks import CancellationToken, Progress, TaskContext

type Callback = Callable[[], object]
type Post = Callable[[Callback], object]
"""Schedules a call on the main thread. It must be thread-safe."""
type ErrorHandler = Callable[[Exception], object]
type ProgressHandler = Callable[[Progress | None], object]
"""Receives None when the work has ended."""

_PROGRESS_INTERVAL_S = 0.1


def _ignore_arguments(*_arguments: object) -> None:
    pass


def _create_task(post: Post, on_progress: ProgressHandler, token: CancellationToken) -> TaskContext:
    posted_at = 0.0

    def post_progress(progress: Progress) -> None:
        nonlocal posted_at
        if time.monotonic() - posted_at > _PROGRESS_INTERVAL_S:
            posted_at = time.monotonic()
            post(lambda: on_progress(progress))

    return TaskContext(post_progress, token)


class LatestTaskRunner:
    """Runs one cancellable task at a time. A new request cancels the previous one, whose callbacks are then dropped."""

    def __init__(self, post: Post, on_error: ErrorHandler, on_progress: ProgressHandler = _ignore_arguments) -> None:
        self.is_busy = False
        """Whether a result is awaited. A cancelled task may still be running; see `wait`."""
        self._post, self._on_error, self._on_progress = post, on_error, on_progress
        self._token, self._is_closed = CancellationToken(), False
        self._pending: Callback | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def submit[T](
        self, function: Callable[[TaskContext], T], on_result: Callable[[T], object] = _ignore_arguments
    ) -> None:
        if self._is_closed:
            return
        self._token.cancel()
        self._token, self.is_busy = CancellationToken(), True
        task = _create_task(lambda call: self.post_if_current(task, call), self._on_progress, self._token)

        def run_task() -> None:
            try:
                handle_outcome = partial(on_result, function(task))
            except Exception as error:
                handle_outcome = partial(self._on_error, error)
            self.post_if_current(task, partial(self._finish_task, handle_outcome))

        with self._lock:
            self._pending = run_task
            if self._thread is None:
                # A daemon, so that a task stuck in a compiler or a decoder cannot block the exit.
                self._thread = threading.Thread(target=self._run_pending, name="wwbrowser task", daemon=True)
                self._thread.start()

    def post_if_current(self, task: TaskContext, call: Callback) -> None:
        """Run `call` on the main thread, unless `task` has been cancelled by then."""
        if not task.token.is_cancelled:
            self._post(lambda: task.token.is_cancelled or call())

    def cancel(self) -> None:
        self._token.cancel()
        with self._lock:
            self._pending = None
        if self.is_busy:
            self._finish_task(_ignore_arguments)

    def close(self) -> None:
        """Cancel without any callback, and ignore further requests."""
        self._is_closed, self.is_busy = True, False
        self.cancel()

    def wait_for_task(self, timeout_s: float) -> None:
        if thread := self._thread:
            thread.join(timeout_s)

    def _run_pending(self) -> None:
        while True:
            with self._lock:
                run_task, self._pending = self._pending, None
                if run_task is None:
                    self._thread = None
                    return
            run_task()

    def _finish_task(self, handle_outcome: Callback) -> None:
        self.is_busy = False
        try:
            handle_outcome()
        finally:
            if not (self.is_busy or self._is_closed):
                self._on_progress(None)


class OperationQueue:
    """Runs writes one at a time, in order. Only its own token cancels one."""

    def __init__(self, post: Post) -> None:
        self._post, self._pending_count, self._is_closing = post, 0, False
        self._executor = ThreadPoolExecutor(1, "wwbrowser write")

    @property
    def is_busy(self) -> bool:
        return self._pending_count > 0

    def submit[T](
        self,
        function: Callable[[TaskContext], T],
        on_result: Callable[[T], object],
        on_error: ErrorHandler,
        on_progress: ProgressHandler = _ignore_arguments,
    ) -> CancellationToken:
        task = _create_task(self._post, on_progress, CancellationToken())

        def finish_write(handle_outcome: Callback) -> None:
            self._pending_count -= 1
            on_progress(None)
            handle_outcome()

        def run_task() -> None:
            try:
                handle_outcome = partial(on_result, function(task))
            except Exception as error:
                handle_outcome = partial(on_error, error)
                if self._is_closing:
                    logging.getLogger("wwbrowser").error("%s", error)
            self._post(partial(finish_write, handle_outcome))

        self._pending_count += 1
        self._executor.submit(run_task)
        return task.token

    def call_after_pending(self, call: Callback) -> None:
        """Run `call` now if no write is pending, and otherwise after the last of them, on the queue's thread."""
        if self.is_busy:
            self._executor.submit(call)
        else:
            call()

    def close(self) -> None:
        """Wait for all pending writes. Their errors are logged, since no window shows them any more."""
        self._is_closing = True
        self._executor.shutdown()


class TaskGroup:
    """The background work of one window, page or dialog, which ends with it."""

    def __init__(self, post: Post, on_error: ErrorHandler, write_queue: OperationQueue) -> None:
        self.post, self.on_error, self.write_queue = post, on_error, write_queue
        self._runners: list[LatestTaskRunner] = []
        self._children: list[TaskGroup] = []
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        return (
            self.write_queue.is_busy or any(r.is_busy for r in self._runners) or any(c.is_busy for c in self._children)
        )

    def create_child(self) -> TaskGroup:
        child = TaskGroup(self.post, self.on_error, self.write_queue)
        self._children = [*(other for other in self._children if not other._is_closed), child]
        return child

    def create_runner(
        self, on_error: ErrorHandler | None = None, on_progress: ProgressHandler = _ignore_arguments
    ) -> LatestTaskRunner:
        self._runners.append(runner := LatestTaskRunner(self.post, on_error or self.on_error, on_progress))
        return runner

    def submit_write[T](
        self,
        function: Callable[[TaskContext], T],
        on_result: Callable[[T], object],
        on_progress: ProgressHandler = _ignore_arguments,
        on_error: ErrorHandler | None = None,
    ) -> CancellationToken:
        """Queue a write, which outlives the group. Once the group is closed, only an error is reported."""
        return self.write_queue.submit(
            function,
            lambda result: self._is_closed or on_result(result),
            lambda error: (on_error if on_error and not self._is_closed else self.on_error)(error),
            lambda progress: self._is_closed or on_progress(progress),
        )

    def close(self, timeout_s: float = 0.6) -> None:
        """Cancel all runners, and wait for them at most `timeout_s`."""
        deadline = time.monotonic() + timeout_s
        self._is_closed = True
        for runner in self._runners:
            runner.close()
        for child in self._children:
            child.close(max(deadline - time.monotonic(), 0))
        for runner in self._runners:
            runner.wait_for_task(max(deadline - time.monotonic(), 0))
        # Their callbacks would keep a closed page in memory.
        self._runners, self._children = [], []
