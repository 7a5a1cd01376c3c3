"""Small checkpoints with the architectures of the real models, and the inputs of the reference values."""

import io
import json

import numpy as np
import sentencepiece
from safetensors.numpy import save_file

WIDTH, MLP_WIDTH, LAYER_COUNT, HEAD_COUNT = 64, 128, 2, 2
WORDS = ("deserts", "forests", "reefs", "giraffe", "wälder")
REFERENCE_TEXTS = ("A dog jumping into water", "Wüste bei Nacht", "雪の中の犬")
_VOCABULARY_SIZE, _TEXT_LENGTH = 400, 16
_LAYER_CONFIG = {"hidden_size": WIDTH, "num_hidden_layers": LAYER_COUNT, "num_attention_heads": HEAD_COUNT}


class _Tensors(dict):
    """Random weights. RandomState's stream is stable, which the reference values rely on."""

    def __init__(self, seed):
        self._random = np.random.RandomState(seed)

    def add_tensor(self, name, *shape, mean=0, deviation=0.1):
        self[name] = self._random.normal(mean, deviation, shape).astype(np.float32)

    def add_linear(self, name, output_size, *input_shape):
        self.add_tensor(f"{name}.weight", output_size, *input_shape, deviation=np.prod(input_shape) ** -0.5)
        self.add_tensor(f"{name}.bias", output_size)

    def add_norm(self, name):
        self.add_tensor(f"{name}.weight", WIDTH, mean=1)
        self.add_tensor(f"{name}.bias", WIDTH)

    def add_layer(self, prefix, norm_names, attention_names):
        for name in norm_names:
            self.add_norm(f"{prefix}.{name}")
        for name in attention_names:
            self.add_linear(f"{prefix}.{name}", WIDTH, WIDTH)
        self.add_linear(f"{prefix}.mlp.fc1", MLP_WIDTH, WIDTH)
        self.add_linear(f"{prefix}.mlp.fc2", WIDTH, MLP_WIDTH)


def write_dinov2(directory, seed=0):
    tensors = _Tensors(seed)
    tensors.add_tensor("embeddings.cls_token", 1, 1, WIDTH)
    tensors.add_tensor("embeddings.mask_token", 1, WIDTH)
    tensors.add_tensor("embeddings.position_embeddings", 1, 1 + 8 * 8, WIDTH)
    tensors.add_linear("embeddings.patch_embeddings.projection", WIDTH, 3, 14, 14)
    attention_names = [
        f"attention.{name}" for name in ("attention.query", "attention.key", "attention.value", "output.dense")
    ]
    for prefix in (f"encoder.layer.{index}" for index in range(LAYER_COUNT)):
        tensors.add_layer(prefix, ("norm1", "norm2"), attention_names)
        for name in ("layer_scale1", "layer_scale2"):
            tensors.add_tensor(f"{prefix}.{name}.lambda1", WIDTH, mean=0.5)
    tensors.add_norm("layernorm")
    config = {"model_type": "dinov2", "image_size": 8 * 14, "patch_size": 14, "layer_norm_eps": 1e-6}
    return _write_checkpoint(directory, config | _LAYER_CONFIG | {"mlp_ratio": MLP_WIDTH // WIDTH}, tensors)


def write_siglip2(directory, seed=0):
    tensors = _Tensors(seed)
    attention_names = [f"self_attn.{name}_proj" for name in ("q", "k", "v", "out")]
    for encoder in ("text", "vision"):
        for index in range(LAYER_COUNT):
            tensors.add_layer(
                f"{encoder}_model.encoder.layers.{index}", ("layer_norm1", "layer_norm2"), attention_names
            )
    tensors.add_tensor("text_model.embeddings.token_embedding.weight", _VOCABULARY_SIZE, WIDTH, deviation=1)
    tensors.add_tensor("text_model.embeddings.position_embedding.weight", _TEXT_LENGTH, WIDTH)
    tensors.add_norm("text_model.final_layer_norm")
    tensors.add_linear("text_model.head", WIDTH, WIDTH)
    tensors.add_linear("vision_model.embeddings.patch_embedding", WIDTH, 3, 16, 16)
    tensors.add_tensor("vision_model.embeddings.position_embedding.weight", 6 * 6, WIDTH)
    tensors.add_norm("vision_model.post_layernorm")
    tensors.add_layer("vision_model.head", ["layernorm"], ["attention.out_proj"])
    tensors.add_tensor("vision_model.head.probe", 1, 1, WIDTH, deviation=1)
    tensors.add_tensor("vision_model.head.attention.in_proj_weight", 3 * WIDTH, WIDTH)
    tensors.add_tensor("vision_model.head.attention.in_proj_bias", 3 * WIDTH)
    tensors |= {"logit_scale": np.log([112], dtype=np.float32), "logit_bias": np.float32([-17])}
    layer_config = _LAYER_CONFIG | {"intermediate_size": MLP_WIDTH}
    text_config = layer_config | {"vocab_size": _VOCABULARY_SIZE, "max_position_embeddings": _TEXT_LENGTH}
    config = {"model_type": "siglip", "text_config": text_config, "vision_config": layer_config | {"image_size": 96}}
    _write_checkpoint(directory, config, tensors)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(WORDS),
        model_writer=(model := io.BytesIO()),
        model_type="char",
        byte_fallback=True,
        vocab_size=_VOCABULARY_SIZE,
        hard_vocab_limit=False,
        pad_id=0,
        eos_id=1,
        bos_id=2,
        unk_id=3,
        minloglevel=2,
    )
    (directory / "tokenizer.model").write_bytes(model.getvalue())
    return directory


def create_reference_image(height, width):
    """Return coloured waves, whose pixels depend on no library's resampling."""
    y, x = np.indices((height, width))[..., None]
    return (128 + 100 * np.sin(x / (7, 13, 29) + y * y / 900) * np.cos(y / (31, 11, 17))).astype(np.uint8)


def _write_checkpoint(directory, config, tensors):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "config.json").write_text(json.dumps(config))
    save_file(dict(tensors), directory / "model.safetensors")
    return directory
