"""A preloaded interpreter that forks an indexer and sends it SIGKILL, once for each line of standard input.

Usage: forking_indexer.py DIRECTORY WARM_UP_DIRECTORY. A line is the JSON `[fragments, delay_s]`. The kill point is
the SQL statement that contains the last of `fragments`, after the others have matched in order. The signal is sent
`delay_s` after that statement starts. The indexer blocks before the next statement, so its progress does not depend
on the machine's speed. The reply is its exit code.
"""

import itertools
import json
import os
import signal
import sqlite3
import sys
import time
from concurrent.futures import Future
from types import SimpleNamespace

import wwbrowser as ww
from wwbrowser.indexing import updater
from wwbrowser.indexing.workers.local import LocalWorkers

KILL_TIMEOUT_S = 60


class InlineWorkers(LocalWorkers):
    """One worker in this process, so that batch sizes do not depend on the core count."""

    def __init__(self, _max_count):
        super().__init__(1)

    def submit(self, function, /, *args, **kwargs):
        future = Future()
        future.set_result(function(*args, **kwargs))
        return future


def update_index(directory):
    with ww.Collection(directory) as collection:
        collection.update()


def run_until_kill_point(directory, fragments, notification_fd):
    real_connect = sqlite3.connect

    def wait_for_kill():
        time.sleep(KILL_TIMEOUT_S)
        os._exit(1)

    def on_statement(statement):
        if not fragments:
            wait_for_kill()
        if fragments[0] in statement:
            del fragments[0]
            if not fragments:
                os.write(notification_fd, b"x")

    def connect(*args, **kwargs):
        connection = real_connect(*args, **kwargs)
        # A minimal page cache makes uncommitted pages reach the disk, as they do in a large transaction.
        connection.execute("PRAGMA cache_size = 1")
        connection.set_trace_callback(on_statement)
        return connection

    sqlite3.connect = connect
    update_index(directory)
    if not fragments:
        wait_for_kill()


def fork_and_kill(directory, fragments, delay_s):
    """Return the exit code of the indexer, which is -SIGKILL only if it reached the kill point."""
    read_fd, write_fd = os.pipe()
    if (pid := os.fork()) == 0:
        run_until_kill_point(directory, fragments, write_fd)
        os._exit(0)
    os.close(write_fd)
    if os.read(read_fd, 1):
        time.sleep(delay_s)
        os.kill(pid, signal.SIGKILL)
    os.close(read_fd)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def main():
    directory, warm_up_directory = sys.argv[1:]
    updater.LocalWorkers = InlineWorkers
    # This clock advances one second at each call, so every poll of the workers ends in a commit.
    updater.time = SimpleNamespace(time=time.time, monotonic=itertools.count(1).__next__)
    update_index(warm_up_directory)
    for line in sys.stdin:
        print(fork_and_kill(directory, *json.loads(line)), flush=True)


if __name__ == "__main__":
    main()
