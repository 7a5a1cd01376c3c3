"""SigLIP 2 (Tschannen et al. 2025), which embeds images and texts in one space."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash
from cachetools import LRUCache, cachedmethod

from wwbrowser.core.resources import get_resource_path
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.typing import Array, Pixels
from wwbrowser.models.network import IMAGE_ENCODER, ImageFeatures, Network, normalize_rows, split_into_patches
from wwbrowser.models.runtime import Precision, create_load_error, load_parameter
from wwbrowser.models.specs import SIGLIP2, TOKENIZER_FILE_NAME
from wwbrowser.models.transformer import Affine, BlockNames, Encoder

if TYPE_CHECKING:
    from wwbrowser.models.checkpoint import Checkpoint

TEXT_ENCODER = "text"
_PREFIXES = {IMAGE_ENCODER: "vision", TEXT_ENCODER: "text"}
# The published configuration omits the settings that have these values.
_DEFAULT_CONFIG = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}
_BLOCK_NAMES = BlockNames(
    "layer_norm1", ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"), "self_attn.out_proj", "layer_norm2"
)
_PADDING_TOKEN, _END_TOKEN = 0, 1


class Siglip2Network(Network):
    spec = SIGLIP2
    encoder_names = (IMAGE_ENCODER, TEXT_ENCODER)

    def __init__(self, directory: Path, precision: Precision | None = None) -> None:
        super().__init__(directory, precision)
        self._text_embeddings, self._text_lock = LRUCache[str, Array](256), threading.Lock()
        self._vocabulary_rows: dict[str, dict[int, Array]] = {}

    @staticmethod
    def read_encoder(checkpoint: Checkpoint, name: str) -> Encoder:
        config = _get_config(checkpoint, name)
        prefix = f"{_PREFIXES[name]}_model"
        blocks = checkpoint.read_blocks(f"{prefix}.encoder.layers", config["num_hidden_layers"], _BLOCK_NAMES)
        output = checkpoint.read_norm(f"{prefix}.{'post_layernorm' if name == IMAGE_ENCODER else 'final_layer_norm'}")
        return Encoder(blocks, output, config["num_attention_heads"], config["layer_norm_eps"], "tanh")

    @staticmethod
    def read_parameters(checkpoint: Checkpoint) -> Iterator[tuple[str, Array | Affine]]:
        yield "tokens", checkpoint.read_half_precision("text_model.embeddings.token_embedding.weight")
        yield "text_positions", checkpoint.read_tensor("text_model.embeddings.position_embedding.weight")
        yield "text_output", checkpoint.read_affine("text_model.head")
        yield "logits", Affine(np.exp(checkpoint.read_tensor("logit_scale")), checkpoint.read_tensor("logit_bias"))
        yield "patches", checkpoint.read_affine("vision_model.embeddings.patch_embedding")
        yield "image_positions", checkpoint.read_tensor("vision_model.embeddings.position_embedding.weight")
        # The pooling head attends from one learned query, so each head's logits are linear in the patch states.
        head, head_count = "vision_model.head", _get_config(checkpoint, IMAGE_ENCODER)["num_attention_heads"]
        weights, biases = (
            np.split(checkpoint.read_tensor(f"{head}.attention.in_proj_{part}"), 3) for part in Affine._fields
        )
        query = (weights[0] @ checkpoint.read_tensor(f"{head}.probe").ravel() + biases[0]).reshape(head_count, -1)
        yield (
            "pooling_keys",
            np.einsum("hd,hdw->wh", query, weights[1].reshape(*query.shape, -1)) / query.shape[1] ** 0.5,
        )
        yield "pooling_values", Affine(weights[2].T, biases[2])
        yield "pooling_output", checkpoint.read_affine(f"{head}.attention.out_proj")
        norm, mlp_input = checkpoint.read_norm(f"{head}.layernorm"), checkpoint.read_affine(f"{head}.mlp.fc1")
        yield "mlp_input", Affine(norm.weight[:, None] * mlp_input.weight, mlp_input.map_rows(norm.bias))
        yield "mlp_output", checkpoint.read_affine(f"{head}.mlp.fc2")

    def compute_image_features(self, images: Iterable[Pixels]) -> list[ImageFeatures]:
        from wwbrowser.numerics.image.resampling import resample_image

        positions = self.get_parameter("image_positions")
        side, patch_px = round(len(positions) ** 0.5), round((len(self.get_parameter("patches.weight")) / 3) ** 0.5)
        planes = (resample_image(pixels, side * patch_px, side * patch_px) / np.float32(127.5) - 1 for pixels in images)
        tokens = self.apply_affine("patches", np.array([split_into_patches(item, patch_px) for item in planes]))
        states = self.encoders[IMAGE_ENCODER].encode_tokens(tokens + positions)
        embeddings = self._project_pooled(np.array(list(map(self._pool_states, states))))
        return list(map(ImageFeatures, embeddings, states.reshape(len(states), side, side, -1), strict=True))

    def embed_patches(self, patch_states: Array) -> Array:
        """Return unit vectors (rows, columns, width), by pooling each patch alone (Zhou et al. 2022, MaskCLIP)."""
        values = self.apply_affine("pooling_values", patch_states.reshape(-1, patch_states.shape[2]))
        return self._project_pooled(values).reshape(patch_states.shape)

    def convert_to_logits(self, cosines: Array) -> Array:
        """Return the log-odds that a text is an image's caption, as the model was trained to."""
        return cosines * self.get_parameter("logits.weight") + self.get_parameter("logits.bias")

    @cachedmethod(lambda self: self._text_embeddings, lock=lambda self: self._text_lock)
    def embed_text(self, text: str) -> Array:
        """Return the unit vector (width,) of `text`. The model reads its first 63 tokens."""
        positions = self.get_parameter("text_positions")
        token_ids = [*self._tokenizer.encode(text.lower())[: len(positions) - 1], _END_TOKEN]
        token_ids += [_PADDING_TOKEN] * (len(positions) - len(token_ids))
        tokens = self.get_parameter("tokens")[token_ids] + positions
        state = self.encoders[TEXT_ENCODER].encode_tokens(tokens[None])[0, -1]
        return normalize_rows(self.apply_affine("text_output", state))

    def embed_vocabulary(self, texts: tuple[str, ...], task: TaskContext) -> Array:
        """Return unit vectors (texts, width), from the resources if they were recorded for this model.

        Otherwise they are computed, which takes a minute, and stored as one more parameter of the model.
        """
        name = self.get_vocabulary_name(texts)
        for directory in (get_resource_path(""), self.directory):
            if (directory / f"{name}.npy").exists():
                return _load_vocabulary(directory, name)
        # A cancelled call leaves its progress here.
        rows = self._vocabulary_rows.setdefault(name, {})
        for index, text in enumerate(texts):
            if index not in rows:
                task.report_progress(Stage.NAMING, index, len(texts))
                rows[index] = self.embed_text(text)
        vectors, path = (
            np.array([rows[index] for index in range(len(texts))], np.float16),
            self.directory / f"{name}.npy",
        )
        with suppress(OSError):
            np.save(staging_path := path.with_stem(f"{name}-{os.getpid()}-{threading.get_ident()}"), vectors)
            staging_path.replace(path)
        return vectors.astype(np.float32)

    def get_vocabulary_name(self, texts: tuple[str, ...]) -> str:
        """Return a file stem that identifies `texts` and the model, whose directory is named by its checksums."""
        return f"vocabulary-{xxhash.xxh3_64_hexdigest('\n'.join((self.directory.name, *texts)).encode())}"

    def embed_test_inputs(self, encoder_name: str) -> Array:
        if encoder_name == TEXT_ENCODER:
            return np.array([self.embed_text(text) for text in ("a red balloon over a field", "Stadt bei Nacht")])
        return super().embed_test_inputs(encoder_name)

    @cached_property
    def _tokenizer(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        try:
            return SentencePieceProcessor(model_proto=(self.directory / TOKENIZER_FILE_NAME).read_bytes())
        except (OSError, RuntimeError) as error:
            raise create_load_error(self.directory, error) from error

    def _pool_states(self, states: Array) -> Array:
        """Return the concatenated attention heads (width,) over `states` (patches, width)."""
        logits = (states @ self.get_parameter("pooling_keys")).T
        attention = np.exp(logits - logits.max(axis=1, keepdims=True))
        values = self.apply_affine("pooling_values", attention / attention.sum(axis=1, keepdims=True) @ states)
        # Each head keeps its own columns of its own weighted mean.
        return np.einsum("hhd->hd", values.reshape(len(logits), len(logits), -1)).ravel()

    def _project_pooled(self, pooled: Array) -> Array:
        rows = self.apply_affine("pooling_output", pooled)
        deviations = np.sqrt(rows.var(axis=1, keepdims=True) + _DEFAULT_CONFIG["layer_norm_eps"])
        hidden = self.apply_affine("mlp_input", (rows - rows.mean(axis=1, keepdims=True)) / deviations)
        hidden *= 0.5 + 0.5 * np.tanh((2 / np.pi) ** 0.5 * hidden * (1 + 0.044715 * hidden * hidden))
        return normalize_rows(rows + self.apply_affine("mlp_output", hidden))


@cache
def _load_vocabulary(directory: Path, name: str) -> Array:
    return load_parameter(directory, name).astype(np.float32)


def _get_config(checkpoint: Checkpoint, encoder_name: str) -> dict[str, Any]:
    return _DEFAULT_CONFIG | checkpoint.config.get(f"{_PREFIXES[encoder_name]}_config", {})
