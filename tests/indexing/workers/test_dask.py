"""Indexing on a real Dask cluster on the loopback interface."""

import logging
import os
import signal
import socket
import time

import numpy as np
import pytest
from support.config import override_config
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.core.errors import DirectoryError
from wwbrowser.core.tasks import Stage
from wwbrowser.descriptors.perceptual.block_features import BlockFeatureMethod
from wwbrowser.descriptors.registry import get_method
from wwbrowser.models.siglip2 import Siglip2Network

distributed = pytest.importorskip("distributed")


def start_cluster(worker_count):
    """Start `worker_count` workers with as many threads each, on ephemeral ports."""
    return distributed.LocalCluster(
        n_workers=worker_count,
        threads_per_worker=worker_count,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def client():
    with start_cluster(2) as cluster, distributed.Client(cluster) as client:
        yield client


def read_index_rows(collection):
    """Return the path, thumbnail and descriptor of each image."""
    context = collection.service.load_context()
    index, image_ids = context.reader.index, context.snapshot.image_ids.tolist()
    descriptors = index.descriptors.read_descriptors(BlockFeatureMethod().key, image_ids)
    return [
        (path, index.images.read_thumbnail_jpeg(image_id), descriptors[image_id])
        for path, image_id in zip(context.snapshot.paths, image_ids, strict=True)
    ]


def test_cluster_index_equals_local_index_despite_killed_worker(client, tmp_path):
    for seed in range(400):
        save_pixels(tmp_path / f"{seed}.jpg", make_random_image(seed, (200, 300)))
    (tmp_path / "empty.jpg").touch()
    pids_to_kill = list(client.run(os.getpid).values())[:1]

    def kill_worker(progress):
        if pids_to_kill and progress.stage == Stage.EXTRACTING and 40 < progress.done < 300:
            os.kill(pids_to_kill.pop(), signal.SIGKILL)

    with ww.Collection(tmp_path) as collection:
        report = collection.update(scheduler=client.scheduler.address, on_progress=kill_worker)
        rows, hits = read_index_rows(collection), collection.search(make_random_image(1))
    assert not pids_to_kill
    assert len(rows) == 400
    ww.forget_index(tmp_path)
    with ww.Collection(tmp_path) as collection:
        assert collection.update() == report
        assert read_index_rows(collection) == rows
        assert collection.search(make_random_image(1)) == hits


def test_neural_descriptors_from_a_cluster_equal_local_ones_despite_killed_worker(tiny_checkpoints, scene_directory):
    method = get_method(f"semantic:model={tiny_checkpoints[Siglip2Network]}")

    def read_descriptors(collection):
        context = collection.service.load_context()
        return np.array(context.reader.get_descriptors(method, context.snapshot.image_ids), np.float32)

    def kill_worker(progress):
        if pids_to_kill and progress.stage == Stage.EXTRACTING and 0 < progress.done < 50:
            os.kill(pids_to_kill.pop(), signal.SIGKILL)

    # Its own cluster, whose workers inherit the model cache of this test.
    with (
        start_cluster(2) as cluster,
        distributed.Client(cluster) as client,
        ww.Collection(scene_directory) as collection,
    ):
        pids_to_kill = list(client.run(os.getpid).values())[:1]
        report = collection.update(method, scheduler=client.scheduler.address, on_progress=kill_worker)
        descriptors = read_descriptors(collection)
    assert (pids_to_kill, report.added, report.skipped) == ([], 60, [])
    ww.forget_index(scene_directory)
    with ww.Collection(scene_directory) as collection:
        collection.update(method)
        np.testing.assert_allclose(read_descriptors(collection), descriptors, atol=0.05)


def test_update_rejects_workers_without_the_directory(client, image_directory):
    def hide_directory(dask_worker, hidden_prefix=str(image_directory)):
        real_lexists = os.path.lexists
        os.path.lexists = lambda path: not str(path).startswith(hidden_prefix) and real_lexists(path)

    client.wait_for_workers(2)
    client.run(hide_directory)
    with ww.Collection(image_directory) as collection:
        with pytest.raises(DirectoryError, match=f"cannot see {image_directory}"):
            collection.update(scheduler=client.scheduler.address)
        assert collection.update().added == 15


def test_update_reports_unreachable_scheduler(image_directory, monkeypatch):
    override_config(monkeypatch, cluster_timeout_s=0.3)
    with socket.socket() as non_listening_socket, ww.Collection(image_directory) as collection:
        non_listening_socket.bind(("127.0.0.1", 0))
        with pytest.raises(ww.WWBrowserError, match="No Dask scheduler answers"):
            collection.update(scheduler=f"tcp://127.0.0.1:{non_listening_socket.getsockname()[1]}")


@pytest.mark.parametrize("component", ["scheduler", "workers"])
def test_lost_cluster_is_reported_and_completed_work_is_saved(tmp_path, monkeypatch, component):
    for seed in range(300):
        save_pixels(tmp_path / f"{seed}.jpg", make_random_image(seed))
    override_config(monkeypatch, cluster_timeout_s=3)
    with start_cluster(1) as cluster, ww.Collection(tmp_path) as collection:
        pending_actions = [cluster.close if component == "scheduler" else lambda: cluster.scale(0)]

        def stop_component(progress):
            if pending_actions and progress.stage == Stage.EXTRACTING and progress.done:
                pending_actions.pop()()
                while cluster.workers:
                    time.sleep(0.05)

        with pytest.raises(ww.WWBrowserError, match="lost"):
            collection.update(scheduler=cluster.scheduler_address, on_progress=stop_component)
        assert 0 < len(collection) < 300
