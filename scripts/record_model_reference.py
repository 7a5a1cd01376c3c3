"""Write tests/models/reference_values.npz: the outputs of Hugging Face Transformers, which the tests compare with.

Usage: python scripts/record_model_reference.py    with the `dev` extra, `torch` and `transformers`
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import sentencepiece
import torch
import transformers

TESTS_DIRECTORY = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS_DIRECTORY))
from support.tiny_models import REFERENCE_TEXTS, create_reference_image, write_dinov2, write_siglip2

from wwbrowser.models.specs import DINOV2, SIGLIP2


def convert_to_batch(planes: np.ndarray) -> torch.Tensor:
    return torch.tensor(planes).permute(2, 0, 1)[None].float()


def run_dinov2(model: transformers.PreTrainedModel) -> dict[str, torch.Tensor]:
    outputs = {}
    for name, shape in {"landscape": (84, 140), "portrait": (140, 84)}.items():
        planes = (create_reference_image(*shape) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        states = model(convert_to_batch(planes)).last_hidden_state[0]
        outputs |= {name: states[0], f"{name}_patch": states[1 + 7]}
    return outputs


def run_siglip2(model: transformers.PreTrainedModel, token_ids: list[list[int]]) -> dict[str, torch.Tensor]:
    side_px = model.config.vision_config.image_size
    pixels = convert_to_batch(create_reference_image(side_px, side_px) / 127.5 - 1)
    output = model(input_ids=torch.tensor(token_ids), pixel_values=pixels)
    patch = output.vision_model_output.last_hidden_state[0, 7]
    return {
        "image": output.image_embeds[0],
        "patch": patch,
        "texts": output.text_embeds,
        "logits": output.logits_per_image[0],
    }


def main() -> None:
    load_model, texts = transformers.AutoModel.from_pretrained, [text.lower() for text in REFERENCE_TEXTS]
    with tempfile.TemporaryDirectory() as parent, torch.inference_mode():
        tiny_directory = write_siglip2(Path(parent, "siglip2"))
        tiny_tokenizer = sentencepiece.SentencePieceProcessor(model_file=str(tiny_directory / "tokenizer.model"))
        tiny_ids = [[*tiny_tokenizer.encode(text)[:15], 1, *[0] * 15][:16] for text in texts]
        tokenizer = transformers.AutoTokenizer.from_pretrained(SIGLIP2.repository, revision=SIGLIP2.revision)
        real_ids = tokenizer(texts, padding="max_length", max_length=64)["input_ids"]
        outputs = {
            "tiny_dinov2": run_dinov2(load_model(write_dinov2(Path(parent, "dinov2")))),
            "real_dinov2": run_dinov2(load_model(DINOV2.repository, revision=DINOV2.revision)),
            "tiny_siglip2": run_siglip2(load_model(tiny_directory), tiny_ids),
            "real_siglip2": run_siglip2(load_model(SIGLIP2.repository, revision=SIGLIP2.revision), real_ids),
        }
    arrays = {f"{model}.{name}": value.numpy() for model, values in outputs.items() for name, value in values.items()}
    origin = f"Transformers {transformers.__version__}, PyTorch {torch.__version__}, float32 on a CPU"
    np.savez_compressed(TESTS_DIRECTORY / "models" / "reference_values.npz", origin=origin, **arrays)
    print(origin)


if __name__ == "__main__":
    main()
