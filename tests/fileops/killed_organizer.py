"""A program that tags, moves and undoes in forked children, kills each at a random system call, and checks the result.

Usage: python killed_organizer.py DIRECTORY KILL_COUNT
"""

import os
import random
import signal
import sqlite3
import sys
from collections import Counter
from pathlib import Path

import wwbrowser as ww


def kill_after_calls(call_count):
    """Kill this process before the given call of a file or database function."""

    def count_call(_frame, event, function):
        nonlocal call_count
        is_database_call = isinstance(getattr(function, "__self__", None), sqlite3.Connection)
        if event == "c_call" and (is_database_call or function in (os.link, os.unlink, os.fsync, os.rename)):
            call_count -= 1
            if not call_count:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count_call)


def organize_until_killed(directory, seed, log):
    rng = random.Random(seed)
    with ww.Collection(directory) as collection:
        paths = rng.sample([hit.path for hit in collection.search(top=None)], 4)
        kill_after_calls(rng.randrange(1, 520))
        collection.add_tags(paths, [f"tag {seed}"])
        os.write(log, f"{' '.join(path.name for path in paths)}\n".encode())
        collection.move(paths, directory / f"moved {seed}")
        os.write(log, b"moved\n")
        collection.undo()
        os.kill(os.getpid(), signal.SIGKILL)


def read_contents(directory):
    return Counter((path.name, path.read_bytes()) for path in directory.rglob("*") if path.is_file())


def main(directory, kill_count):
    expected_contents, acknowledged, stages = read_contents(directory), {}, Counter()
    for seed in range(kill_count):
        read_end, write_end = os.pipe()
        if not (process_id := os.fork()):
            try:
                organize_until_killed(directory, seed, write_end)
            finally:
                os._exit(1)
        os.close(write_end)
        assert os.waitpid(process_id, 0)[1] == signal.SIGKILL
        with os.fdopen(read_end) as pipe:
            lines = pipe.read().splitlines()
        stages[len(lines)] += 1
        if lines:
            acknowledged[f"tag {seed}"] = sorted(lines[0].split())
        with ww.Collection(directory) as collection:
            for tag, names in acknowledged.items():
                assert sorted(hit.path.name for hit in collection.search(tag=tag)) == names, (seed, tag)
            assert len(collection.search(tag=f"tag {seed}")) in (0, 4)
        assert read_contents(directory) == expected_contents, seed
        assert all(path.with_suffix(".xmp").exists() for path in directory.rglob("*.jpg")), seed
    print(*(stages[count] for count in range(3)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
