"""The download of a model from a local mock of Hugging Face, and the absence of any other network use."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants

import wwbrowser as ww
from wwbrowser.core.errors import CancelledError, MissingDependencyError
from wwbrowser.core.tasks import Stage
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.indexing import updater
from wwbrowser.models.siglip2 import Siglip2Network

GREY_IMAGE = np.full((30, 40, 3), 128, np.uint8)


def list_weight_ranges(server):
    return [request.headers["Range"] for request in server.requests if request.path.endswith("safetensors")]


@pytest.mark.parametrize("name", ["content", "semantic"])
def test_missing_model_raises_without_downloading_or_starting_workers(mock_hub, image_directory, monkeypatch, name):
    monkeypatch.setattr(updater, "LocalWorkers", None)
    with ww.Collection(image_directory) as collection:
        for operation in (
            lambda: collection.update(name),
            lambda: collection.search(GREY_IMAGE, method=f"{name}+colour"),
            lambda: ww.describe(GREY_IMAGE, name),
            lambda: ww.compare(GREY_IMAGE, GREY_IMAGE, name),
            lambda: ww.evaluate(image_directory, name),
        ):
            with pytest.raises(MissingDependencyError, match=rf'wwbrowser download {name}.*download\("{name}"\)'):
                operation()
    assert not mock_hub.requests


def test_download_reports_progress_runs_once_and_keeps_only_converted_files(mock_hub, model_cache_directory):
    reports = []
    ww.download("semantic", on_progress=reports.append)
    *downloading, last = reports
    assert last.stage is Stage.CONVERTING
    assert downloading[0].done == 0 < downloading[-1].done == downloading[-1].total
    assert not list(model_cache_directory.rglob("*.safetensors*"))
    mock_hub.requests.clear()
    ww.download("semantic+look")
    assert ww.describe(GREY_IMAGE, "semantic").shape == (60, 35)
    assert not mock_hub.requests


def test_download_pins_revision_and_sends_no_token(mock_hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    ww.download("semantic")
    assert len(mock_hub.requests) == 3
    for request in mock_hub.requests:
        assert Siglip2Network.spec.revision in request.path
        assert "Authorization" not in request.headers


@pytest.mark.parametrize("supports_ranges", [True, False])
def test_dropped_connection_raises_and_next_download_resumes(mock_hub, supports_ranges):
    mock_hub.drops_connection, mock_hub.supports_ranges = True, supports_ranges
    with pytest.raises(ww.WWBrowserError, match=r"siglip2-base-patch16-224 could not be downloaded: .*try again"):
        ww.download("semantic")
    assert TEXT_METHOD.find_missing_dependency().action_label == "Download"
    mock_hub.drops_connection = False
    ww.download("semantic")
    first_range, second_range = list_weight_ranges(mock_hub)
    assert first_range == "bytes=0-" != second_range
    assert TEXT_METHOD.model_store.is_converted


def test_download_that_is_cancelled_at_its_last_byte_resumes(mock_hub, tiny_checkpoints):
    def cancel_when_complete(_progress):
        partial_files = TEXT_METHOD.model_store.converted_directory.parent.glob("*/config.json.part")
        if any(len(mock_hub.requests) and path.exists() for path in partial_files):
            raise CancelledError

    with pytest.raises(CancelledError):
        ww.download("semantic", on_progress=cancel_when_complete)
    ww.download("semantic")
    config_size = (tiny_checkpoints[Siglip2Network] / "config.json").stat().st_size
    assert mock_hub.requests[1].headers["Range"] == f"bytes={config_size}-"
    assert TEXT_METHOD.model_store.is_converted


def test_wrong_checksum_raises_and_next_download_starts_again(mock_hub):
    mock_hub.alter_weights = lambda data: data[:-1] + bytes([data[-1] ^ 1])
    with pytest.raises(ww.WWBrowserError, match=r"model\.safetensors arrived with a wrong checksum"):
        ww.download("semantic")
    assert TEXT_METHOD.find_missing_dependency()
    mock_hub.alter_weights = bytes
    ww.download("semantic")
    assert list_weight_ranges(mock_hub) == ["bytes=0-"] * 2


def test_full_disk_during_conversion_raises_and_keeps_download(mock_hub, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(np, "save", raise_disk_full)
        with pytest.raises(ww.WWBrowserError, match=r"cannot be stored in .*No space left"):
            ww.download("semantic")
    assert not TEXT_METHOD.model_store.is_converted
    ww.download("semantic")
    assert len(mock_hub.requests) == 3


@pytest.mark.parametrize("is_damaged", [False, True])
def test_checkpoint_in_hugging_face_cache_is_used_if_intact(mock_hub, tiny_checkpoints, is_damaged):
    spec = Siglip2Network.spec
    snapshot = Path(constants.HF_HUB_CACHE, "models--google--siglip2-base-patch16-224", "snapshots", spec.revision)
    shutil.copytree(tiny_checkpoints[Siglip2Network], snapshot)
    if is_damaged:
        os.truncate(snapshot / "model.safetensors", 1000)
        with pytest.raises(MissingDependencyError, match="does not have the checksum"):
            ww.describe(GREY_IMAGE, "semantic")
        ww.download("semantic")
    assert ww.describe(GREY_IMAGE, "semantic").shape == (60, 35)
    assert bool(mock_hub.requests) == is_damaged
    assert (snapshot / "model.safetensors").exists()


def test_download_from_directory_verifies_checksums(mock_hub, tiny_checkpoints, tmp_path, run_cli):
    source = shutil.copytree(tiny_checkpoints[Siglip2Network], tmp_path / "copy")
    (source / "tokenizer.model").write_bytes(b"other")
    assert "tokenizer.model does not have the checksum" in run_cli("download", "semantic", "--from", source)[0]
    assert run_cli("download", "semantic", "--from", tiny_checkpoints[Siglip2Network])[0] == 0
    assert TEXT_METHOD.model_store.is_converted
    assert not mock_hub.requests


def test_download_command_reports_http_error_without_traceback(mock_hub):
    mock_hub.error_code = 403
    process = subprocess.run([sys.executable, "-m", "wwbrowser", "download", "content"], capture_output=True, text=True)
    assert process.returncode == 1
    assert "Traceback" not in process.stderr
    assert "facebook/dinov2-small could not be downloaded: the server answered 403" in process.stderr


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace, which also sees native code and child processes")
def test_only_download_opens_internet_socket(mock_hub, tiny_checkpoints, image_directory, tmp_path):
    def trace_internet_sockets(*arguments):
        trace_path = tmp_path / "trace"
        tracer = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", f"--output={trace_path}"]
        process = subprocess.run([*tracer, sys.executable, "-m", "wwbrowser", *arguments], capture_output=True)
        return process.returncode, "AF_INET" in trace_path.read_text()

    method = f"semantic:model={tiny_checkpoints[Siglip2Network]}"
    assert trace_internet_sockets("search", image_directory, "--text", "reefs", "--method", method) == (0, False)
    mock_hub.error_code = 403
    assert trace_internet_sockets("download", "content") == (1, True)


def test_telemetry_is_disabled_before_runtime_is_imported(tiny_checkpoints):
    code = (
        "import os, sys, numpy, wwbrowser\n"
        "def report_event(event, arguments):\n"
        "    if event == 'socket.connect' or (event == 'import' and arguments[0] in ('onnxruntime', 'torch')):\n"
        "        print(arguments[0], os.environ.get('ORT_DISABLE_TELEMETRY'))\n"
        "sys.addaudithook(report_event)\n"
        "wwbrowser.describe(numpy.zeros((9, 9, 3), 'uint8'), 'semantic:model=' + sys.argv[1])"
    )
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    command = [sys.executable, "-c", code, tiny_checkpoints[Siglip2Network]]
    process = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (process.stdout, process.stderr) == ("onnxruntime 1\n", "")
