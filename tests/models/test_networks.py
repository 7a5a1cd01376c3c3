"""Both networks against the outputs of Hugging Face Transformers, which scripts/record_model_reference.py records.

The array `origin` of reference_values.npz names the versions.
"""

import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.tiny_models import REFERENCE_TEXTS, create_reference_image, write_dinov2, write_siglip2

from wwbrowser.models import conversion, graph_builder
from wwbrowser.models.dinov2 import Dinov2Network
from wwbrowser.models.graph_builder import quantize_columns
from wwbrowser.models.model_store import ModelStore
from wwbrowser.models.network import normalize_rows
from wwbrowser.models.runtime import get_graph_path
from wwbrowser.models.siglip2 import Siglip2Network

REFERENCE = dict(np.load(Path(__file__).with_name("reference_values.npz")))
MIN_COSINES = {"float32": 0.99999, "int8": 0.99}


@pytest.fixture
def load_network(request, tmp_path):
    def load(size, network_type, precision):
        if size == "real":
            request.getfixturevalue("real_models")
        write_checkpoint = write_dinov2 if network_type is Dinov2Network else write_siglip2
        store = ModelStore(network_type, write_checkpoint(tmp_path / "checkpoint") if size == "tiny" else None)
        return network_type(store.load_network().directory, precision)

    return load


def assert_same_direction(actual, expected, precision):
    assert np.vecdot(normalize_rows(actual), normalize_rows(expected)).min() > MIN_COSINES[precision]


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize("size", ["tiny", "real"])
def test_dinov2_matches_reference(load_network, size, precision):
    images = create_reference_image(84, 140), create_reference_image(140, 84)
    features = load_network(size, Dinov2Network, precision).compute_image_features(images)
    for name, (embedding, patch_states) in zip(("landscape", "portrait"), features, strict=True):
        assert_same_direction(embedding, REFERENCE[f"{size}_dinov2.{name}"], precision)
        assert_same_direction(patch_states.reshape(60, -1)[7], REFERENCE[f"{size}_dinov2.{name}_patch"], precision)


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize(("size", "side_px"), [("tiny", 96), ("real", 224)])
def test_siglip2_image_matches_reference(load_network, size, side_px, precision):
    network = load_network(size, Siglip2Network, precision)
    ((embedding, patch_states),) = network.compute_image_features([create_reference_image(side_px, side_px)])
    assert_same_direction(embedding, REFERENCE[f"{size}_siglip2.image"], precision)
    if precision == "float32":
        np.testing.assert_allclose(
            patch_states.reshape(-1, len(embedding))[7], REFERENCE[f"{size}_siglip2.patch"], atol=0.01
        )
        logits = network.convert_to_logits(REFERENCE[f"{size}_siglip2.texts"] @ embedding)
        np.testing.assert_allclose(logits, REFERENCE[f"{size}_siglip2.logits"], atol=0.01)


@pytest.mark.parametrize("size", ["tiny", "real"])
def test_siglip2_text_matches_reference(load_network, size):
    network = load_network(size, Siglip2Network, "int8")
    embeddings = np.array([network.embed_text(text) for text in REFERENCE_TEXTS])
    assert np.vecdot(embeddings, REFERENCE[f"{size}_siglip2.texts"]).min() > 0.998


@pytest.mark.parametrize("seed", range(5))
def test_quantized_weights_cannot_saturate_16_bit_sum(seed):
    weight = np.random.default_rng(seed).standard_t(3, (64, 50)).astype(np.float32)
    weight[:, 0], weight[:, 1] = 0, 1
    levels, scales = quantize_columns(weight)
    pairs = levels.astype(int).reshape(-1, 2, 50)
    assert 255 * max(pairs.clip(0).sum(axis=1).max(), -pairs.clip(None, 0).sum(axis=1).min()) < 2**15
    assert (np.abs(levels * scales - weight) <= 0.501 * scales).all()


def test_inaccurate_int8_graph_is_replaced_by_float32(tmp_path, monkeypatch):
    def saturate_weights(weight):
        levels, scales = quantize_columns(weight)
        return levels.clip(-5, 5), scales

    monkeypatch.setattr(graph_builder, "quantize_columns", saturate_weights)
    conversion.convert_checkpoint(Siglip2Network, write_siglip2(tmp_path / "checkpoint"), tmp_path)
    assert not get_graph_path(tmp_path, "image", "int8").exists()
    (features,) = Siglip2Network(tmp_path).compute_image_features([create_reference_image(96, 96)])
    assert_same_direction(features.embedding, REFERENCE["tiny_siglip2.image"], "float32")


@pytest.mark.parametrize(("has_driver", "expected_precision"), [(True, "float32"), (False, "int8")])
def test_gpu_build_runs_float32_or_falls_back_to_cpu(load_network, monkeypatch, has_driver, expected_precision):
    def create_session(path, _options, providers, **_):
        if len(providers) > 1 and not has_driver:
            raise RuntimeError("no driver")
        return SimpleNamespace(path=path, get_providers=lambda: providers)

    network, runtime = load_network("tiny", Dinov2Network, None), sys.modules["onnxruntime"]
    monkeypatch.setattr(runtime, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"])
    monkeypatch.setattr(runtime, "InferenceSession", create_session)
    session = network.encoders["image"].get_session()
    assert session.path == get_graph_path(network.directory, "image", expected_precision)
    assert ("CUDAExecutionProvider" in session.get_providers()) == has_driver
