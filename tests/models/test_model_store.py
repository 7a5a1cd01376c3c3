"""Models in a user's directory, and the keys of their descriptors."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.tiny_models import write_dinov2

import wwbrowser as ww
from wwbrowser.core.errors import MissingDependencyError
from wwbrowser.descriptors.neural.dinov2 import Dinov2Method
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.models.dinov2 import Dinov2Network

GREY_IMAGE = np.full((30, 40, 3), 128, np.uint8)


def test_find_missing_dependency_imports_no_runtime_or_http_client():
    code = "import sys; from wwbrowser.descriptors.registry import get_method"
    code += "; get_method('semantic').find_missing_dependency()"
    code += "; print(*{'onnx', 'onnxruntime', 'httpx2'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_model_directory_name_may_contain_spec_delimiters(tmp_path):
    directory = write_dinov2(tmp_path / "a,b+c*d=e: 50%2C")
    method = Dinov2Method(str(directory))
    assert parse_methods(f"2*{method.spec}+colour").primary_method == method == Dinov2Method(os.path.relpath(directory))
    assert ww.describe(GREY_IMAGE, method.spec).shape == (60, 35)
    assert {path.name for path in directory.iterdir()} == {"config.json", "model.safetensors"}


def test_unusable_model_directory_raises_with_reason(tmp_path):
    def assert_rejected(expected_reason):
        with pytest.raises(MissingDependencyError, match=expected_reason):
            ww.describe(GREY_IMAGE, Dinov2Method(str(directory)))

    directory, intact_directory = tmp_path / "model", write_dinov2(tmp_path / "intact")
    config_path, weights_path = directory / "config.json", directory / "model.safetensors"
    assert_rejected("does not exist")
    directory.mkdir()
    assert_rejected("lacks config.json and model.safetensors")
    weights_path.write_bytes(b"truncated")
    config_path.write_text("{")
    assert_rejected("cannot be read")
    config = json.loads((intact_directory / "config.json").read_text())
    config_path.write_text(json.dumps(config | {"model_type": "bert"}))
    assert_rejected("another kind of model")
    config_path.write_text(json.dumps(config))
    assert_rejected("cannot be loaded")
    shutil.copy(intact_directory / "model.safetensors", weights_path)
    config_path.write_text(json.dumps(config | {"num_hidden_layers": 3}))
    assert_rejected(r"cannot be loaded.*layer\.2")


def test_damaged_converted_model_raises_with_its_directory(tiny_models):
    directory = Dinov2Method().model_store.converted_directory
    os.truncate(directory / "image-int8.data", 100)
    with pytest.raises(MissingDependencyError, match=f"{directory.name} cannot be loaded.*Delete that folder"):
        ww.describe(GREY_IMAGE, "content")


def test_key_identifies_weights_and_outlives_their_deletion(tmp_path):
    keys = []
    for weights in (b"first", b"second", b"first"):
        (tmp_path / "model.safetensors").write_bytes(weights)
        keys.append(Dinov2Method(str(tmp_path)).key)
    assert keys[0] == keys[2] != keys[1]
    (tmp_path / "model.safetensors").unlink()
    assert Dinov2Method(str(tmp_path)).key == keys[2]


def test_key_is_independent_of_directory(pinned_tiny_models, tiny_checkpoints, tmp_path):
    first, second = (Dinov2Method(str(write_dinov2(tmp_path / name, seed=1))) for name in "ab")
    assert first.key == second.key != Dinov2Method().key == Dinov2Method(str(tiny_checkpoints[Dinov2Network])).key
    assert Dinov2Method(str(tmp_path / "absent")).key != Dinov2Method().key
