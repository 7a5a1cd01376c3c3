"""Fixtures for the neural models. By default, a test sees an empty model cache."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file, save_file

import wwbrowser as ww
from support.mock_hub import run_mock_hub
from support.tiny_models import WORDS, write_dinov2, write_siglip2
from wwbrowser.imaging.preprocessing import read_working_image
from wwbrowser.models.checksums import compute_checksum
from wwbrowser.models.conversion import convert_checkpoint
from wwbrowser.models.dinov2 import Dinov2Network
from wwbrowser.models.siglip2 import Siglip2Network

_USER_CACHE_DIRECTORIES = {name: getattr(constants, name) for name in ("HF_HUB_CACHE", "HF_ASSETS_CACHE")}
_LOGIT_SCALE, _MATCH_LOGIT_GAIN = 300, 17


def _set_cache_directories(monkeypatch, directories):
    for name, directory in directories.items():
        monkeypatch.setattr(constants, name, str(directory))
        monkeypatch.setenv(name, str(directory))


def _pin_checkpoints(monkeypatch, checkpoints):
    for network_type, directory in checkpoints.items():
        checksums = {name: compute_checksum(directory / name) for name in network_type.spec.checksums}
        size_mb = round(sum(path.stat().st_size for path in directory.iterdir()) / 1e6)
        monkeypatch.setattr(network_type, "spec", replace(network_type.spec, checksums=checksums, size_mb=size_mb))


@pytest.fixture(autouse=True)
def model_cache_directory(monkeypatch, data_directory):
    """The parent of empty Hugging Face caches, for this process and its children."""
    directory = data_directory.with_name(f"{data_directory.name}-models")
    _set_cache_directories(monkeypatch, {name: directory / name for name in _USER_CACHE_DIRECTORIES})
    return directory


@pytest.fixture
def real_models(model_cache_directory, monkeypatch):
    """The real models, which are downloaded to the user's own cache once."""
    _set_cache_directories(monkeypatch, _USER_CACHE_DIRECTORIES)
    ww.download("content+semantic")


@pytest.fixture(scope="session")
def tiny_checkpoints(tmp_path_factory, scene_directory):
    """The directory of each network's tiny checkpoint.

    The text head is fitted so that "forests", "wälder" and "reefs" match those scenes, and "giraffe" none.
    """
    parent = tmp_path_factory.mktemp("checkpoints")
    directory, converted_directory = write_siglip2(parent / "siglip2"), tmp_path_factory.mktemp("converted")
    tensors = load_file(directory / "model.safetensors")
    width = len(tensors["text_model.head.bias"])
    tensors |= {
        "text_model.head.weight": np.eye(width, dtype=np.float32),
        "text_model.head.bias": np.zeros(width, np.float32),
    }
    save_file(tensors, directory / "model.safetensors")
    convert_checkpoint(Siglip2Network, directory, converted_directory)
    network, paths = Siglip2Network(converted_directory), sorted(scene_directory.glob("*/*.jpg"))
    features = network.compute_image_features(read_working_image(path).pixels for path in paths)
    kinds = np.array([path.parent.name for path in paths])
    is_match = kinds[:, None] == [word.replace("wälder", "forests") for word in WORDS]
    embeddings = np.array([item.embedding for item in features])
    # Ridge regression keeps each target shorter than 1. A direction that no image has takes up the rest.
    u, singular_values, vh = np.linalg.svd(embeddings)
    gains = singular_values / (singular_values**2 + 1e-5)
    targets = (_MATCH_LOGIT_GAIN / _LOGIT_SCALE * is_match).T @ u * gains @ vh[: len(paths)]
    targets += np.sqrt(1 - np.square(targets).sum(axis=1, keepdims=True).clip(0, 1)) * vh[-1]
    states = np.array([network.embed_text(word) for word in WORDS])
    tensors["logit_scale"] = np.log([_LOGIT_SCALE], dtype=np.float32)
    tensors["text_model.head.weight"] = np.ascontiguousarray((np.linalg.pinv(states) @ targets).T, np.float32)
    save_file(tensors, directory / "model.safetensors")
    return {Siglip2Network: directory, Dinov2Network: write_dinov2(parent / "dinov2")}


@pytest.fixture
def pinned_tiny_models(tiny_checkpoints, monkeypatch):
    """The tiny checkpoints in the role of the published ones, not yet downloaded. Child processes do not see this."""
    _pin_checkpoints(monkeypatch, tiny_checkpoints)


@pytest.fixture
def mock_hub(pinned_tiny_models, tiny_checkpoints, monkeypatch):
    """A local server with the tiny checkpoints."""
    with run_mock_hub({network.spec.repository: path for network, path in tiny_checkpoints.items()}) as server:
        endpoint = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setenv("HF_ENDPOINT", endpoint)
        yield server


@pytest.fixture
def tiny_models(pinned_tiny_models, tiny_checkpoints, tmp_path_factory, model_cache_directory):
    """The tiny models, installed as the published ones. They are converted once, and then copied."""
    template = tmp_path_factory.getbasetemp() / "installed-models"
    if template.exists():
        shutil.copytree(template, model_cache_directory)
        return
    ww.download("semantic", source=tiny_checkpoints[Siglip2Network])
    ww.download("content", source=tiny_checkpoints[Dinov2Network])
    shutil.copytree(model_cache_directory, template)
