"""Index consistency after cancellation, SIGKILL, a full disk and concurrent updates."""

import json
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest
from support.image_factory import make_flat_image, make_random_image, save_pixels
from support.index_inspection import execute_sql, is_index_valid, update_and_search

import wwbrowser as ww
from wwbrowser.core.errors import CancelledError
from wwbrowser.core.tasks import Stage
from wwbrowser.index.registry import delete_index_files, get_index_path
from wwbrowser.indexing.workers.local import LocalWorkers

FIRST_COMMIT_SIZE = 9
"""The number of images in the first write transaction of an update with one worker."""
INSERT_IMAGE = "INSERT INTO thumbnails"

BLOCKING_UPDATE_SCRIPT = """
import sys, wwbrowser as ww
from wwbrowser.core.tasks import Stage

def on_progress(progress):
    if progress.stage == Stage.EXTRACTING and progress.done >= int(sys.argv[2]):
        print("blocked", flush=True)
        sys.stdin.readline()

ww.Collection(sys.argv[1]).update(on_progress=on_progress)
"""

BARRIER_COMMAND_SCRIPT = """
import sys
from wwbrowser.__main__ import main
from wwbrowser.indexing.workers.local import LocalWorkers

def submit_after_barrier(*args, real_submit=LocalWorkers.submit):
    LocalWorkers.submit = real_submit
    print("planned", flush=True)
    sys.stdin.readline()
    return real_submit(*args)

LocalWorkers.submit = submit_after_barrier
main()
"""

requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and /proc")


def generate_kill_points(rng):
    """Return 50 lists of SQL fragments, in the format of forking_indexer.py, that cover every phase of an update."""
    migration = [["CREATE TABLE"] * rng.randint(1, 9) for _ in range(4)]
    extraction = [
        *(["SELECT"] * rng.randint(1, 12) for _ in range(6)),
        *([INSERT_IMAGE] * rng.randint(1, FIRST_COMMIT_SIZE) for _ in range(4)),
        *(["INTO descriptors"] * rng.randint(1, 3 * FIRST_COMMIT_SIZE) for _ in range(4)),
        *([INSERT_IMAGE, "COMMIT"] for _ in range(10)),
        # These are in the second transaction, so each of them increases the image count.
        *([INSERT_IMAGE] * (FIRST_COMMIT_SIZE + rng.randint(1, 12)) for _ in range(14)),
    ]
    rng.shuffle(extraction)
    writes = ["INTO scan_states", *(f"VALUES (NULL, '{kind}'" for kind in ("embeddings", "pair_scores", "graph"))]
    return migration + extraction + [fragments for write in writes for fragments in ([write], [write, "COMMIT"])]


def count_live_processes(group_id):
    count = 0
    for stat_file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, process_group = stat_file.read_text().rpartition(")")[2].split()[:3]
            count += int(process_group) == group_id and state != "Z"
    return count


@requires_linux
def test_update_resumes_to_same_results_after_fifty_kills(tmp_path, image_directory):
    directory = tmp_path / "images"
    for seed in range(280):
        save_pixels(directory / f"{seed}.jpg", make_random_image(seed))
    rng, image_counts = random.Random(0), []
    command = [sys.executable, Path(__file__).with_name("forking_indexer.py"), directory, image_directory]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as indexer:
        for fragments in generate_kill_points(rng):
            if fragments[0] == "CREATE TABLE":
                delete_index_files(get_index_path(directory))
            print(json.dumps([fragments, rng.uniform(0, 0.001)]), file=indexer.stdin, flush=True)
            assert indexer.stdout.readline() == f"{-signal.SIGKILL}\n", fragments
            with ww.Collection(directory) as collection:
                image_counts.append(len(collection))
                assert collection.notice is None
            assert execute_sql(directory, "SELECT count(*) FROM thumbnails") == [(image_counts[-1],)]
            assert execute_sql(directory, "SELECT count(*) FROM descriptors") == [(3 * image_counts[-1],)]
    assert len(image_counts) == 50
    assert image_counts == sorted(image_counts)
    assert len(set(image_counts)) > 10
    assert is_index_valid(directory)
    resumed = update_and_search(directory)
    ww.forget_index(directory)
    assert resumed == update_and_search(directory)


@requires_linux
@pytest.mark.parametrize("min_done", [0, 1], ids=["workers starting", "workers running"])
def test_killed_update_leaves_no_orphaned_workers(scene_directory, min_done):
    command = [sys.executable, "-c", BLOCKING_UPDATE_SCRIPT, scene_directory, str(min_done)]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True) as process:
        assert process.stdout.readline() == b"blocked\n"
        assert count_live_processes(process.pid) > 1
        process.kill()
    deadline = time.monotonic() + 20
    while count_live_processes(process.pid):
        assert time.monotonic() < deadline, "a worker outlived its parent"
        time.sleep(0.02)
    assert is_index_valid(scene_directory)
    with ww.Collection(scene_directory) as collection:
        assert len(collection) >= min_done
        collection.update(neighbours=False)
        assert (len(collection), collection.notice) == (60, None)


@pytest.mark.worker_processes
def test_cancelled_update_retains_completed_work(scene_directory):
    def cancel_after_first_result(progress):
        if progress.stage == Stage.EXTRACTING and progress.done:
            raise CancelledError

    with ww.Collection(scene_directory) as collection:
        with pytest.raises(CancelledError):
            collection.update(on_progress=cancel_after_first_result)
        assert 0 < len(collection) < 60
        assert len(collection.search(make_flat_image(0), top=None)) == 60


def test_full_disk_is_reported_and_leaves_index_valid(scene_directory):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000))

    expected = update_and_search(scene_directory)
    ww.forget_index(scene_directory)
    command = [sys.executable, "-m", "wwbrowser", "index", scene_directory]
    result = subprocess.run(command, preexec_fn=limit_file_size, capture_output=True, text=True)
    assert result.returncode == 1
    assert "the disk is full" in result.stderr
    assert "Traceback" not in result.stderr
    assert is_index_valid(scene_directory)
    assert update_and_search(scene_directory) == expected


@pytest.mark.worker_processes
def test_concurrent_updates_add_each_image_once(scene_directory, monkeypatch):
    def submit_after_barrier(*args, real_submit=LocalWorkers.submit):
        """Hold all three processes until each has planned to add every image to the empty index."""
        monkeypatch.setattr(LocalWorkers, "submit", real_submit)
        assert [process.stdout.readline() for process in processes] == ["planned\n"] * 2
        assert execute_sql(scene_directory, "SELECT count(*) FROM images") == [(0,)]
        for process in processes:
            process.stdin.close()
        return real_submit(*args)

    monkeypatch.setattr(LocalWorkers, "submit", submit_after_barrier)
    command = [sys.executable, "-c", BARRIER_COMMAND_SCRIPT, "index", scene_directory, "--json"]
    with ExitStack() as stack:
        processes = [
            stack.enter_context(subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True)) for _ in range(2)
        ]
        with ww.Collection(scene_directory) as collection:
            added_count = collection.update().added
        concurrent_results = update_and_search(scene_directory)
        added_count += sum(json.load(process.stdout)["added"] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert added_count == 60
    ww.forget_index(scene_directory)
    assert concurrent_results == update_and_search(scene_directory)
