"""Isolation of files that crash the decoder, hang it, or need much memory."""

import os
from collections import deque
from concurrent.futures import Future

import pytest
from PIL import Image
from support.config import override_config
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.imaging.preprocessing import read_working_image
from wwbrowser.indexing import extractor, updater
from wwbrowser.indexing.workers.local import LocalWorkers


class QueuedWorkers(LocalWorkers):
    """Two simulated workers that complete one batch at each poll. `queue` holds the batches in flight."""

    def __init__(self):
        super().__init__(2)
        self.count, self.queue = 2, deque()

    def submit(self, function, /, jobs, **kwargs):
        self.queue.append((future := Future(), function, jobs, kwargs))
        return future

    def check_connection(self):
        if self.queue:
            future, function, jobs, kwargs = self.queue[0]
            future.set_result(function(jobs, **kwargs))
            self.queue.popleft()


@pytest.mark.worker_processes
def test_decoder_crash_or_hang_skips_only_that_file(image_directory, monkeypatch, capfd):
    def read_or_fail(path):
        import ctypes

        if path.name == "forests-02.jpg":
            ctypes.string_at(0)
        if path.name == "reefs-03.jpg":
            # PyDLL holds the GIL, as hung native code may.
            ctypes.PyDLL(None).sleep(600)
        return read_working_image(path)

    def call_with_faulty_decoder(function, *args, **kwargs):
        extractor.read_working_image = read_or_fail
        return function(*args, **kwargs)

    def submit(workers, *args, real_submit=LocalWorkers.submit, **kwargs):
        return real_submit(workers, call_with_faulty_decoder, *args, **kwargs)

    override_config(monkeypatch, decode_timeout_s=2.0)
    with monkeypatch.context() as patch, ww.Collection(image_directory) as collection:
        patch.setattr(LocalWorkers, "submit", submit)
        report = collection.update("blocks")
    assert report.added == 13
    assert report.skipped == [
        (image_directory / name, "reading it crashed or hung the decoder")
        for name in ("forests/forests-02.jpg", "reefs/reefs-03.jpg")
    ]
    assert not capfd.readouterr().err
    # The cause may have been a stalled network share, so the next update retries.
    with ww.Collection(image_directory) as collection:
        assert collection.update("blocks").added == 2


def test_huge_files_are_decoded_with_no_other_job_in_flight(tmp_path, monkeypatch):
    Image.new("RGB", (12_000, 9_000), "teal").save(tmp_path / "huge-0.png", compress_level=1)
    os.link(tmp_path / "huge-0.png", tmp_path / "huge-1.png")
    for seed in range(4):
        save_pixels(tmp_path / f"small-{seed}.png", make_random_image(seed))
    workers, job_counts = QueuedWorkers(), {}

    def count_jobs_and_read(path):
        job_counts[path.stem] = sum(len(jobs) for _, _, jobs, _ in workers.queue)
        return read_working_image(path)

    monkeypatch.setattr(updater, "LocalWorkers", lambda _max_count: workers)
    monkeypatch.setattr(extractor, "read_working_image", count_jobs_and_read)
    with ww.Collection(tmp_path) as collection:
        assert collection.update("blocks").added == 6
    assert (job_counts["huge-0"], job_counts["huge-1"]) == (1, 1)
    assert job_counts["small-0"] > 1
