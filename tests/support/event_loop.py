"""A stand-in for Qt's event loop, for the models that run without Qt."""

import queue

from wwbrowser.gui.models.task_runner import OperationQueue, TaskGroup

WAIT_TIMEOUT_S = 90


class EventLoop:
    def __init__(self):
        self._calls, self.errors = queue.SimpleQueue(), []
        self.tasks = TaskGroup(self._calls.put, self.errors.append, OperationQueue(self._calls.put))

    def run_until(self, condition):
        while not condition():
            self._calls.get(timeout=WAIT_TIMEOUT_S)()

    def run_until_idle(self):
        self.run_until(lambda: not self.tasks.is_busy and self._calls.empty())

    def close(self):
        self.tasks.close(WAIT_TIMEOUT_S)
        self.tasks.write_queue.close()
