"""The published models, each pinned to a revision and to checksums."""

from collections.abc import Mapping
from dataclasses import dataclass

CONFIG_FILE_NAME, WEIGHTS_FILE_NAME, TOKENIZER_FILE_NAME = "config.json", "model.safetensors", "tokenizer.model"


@dataclass(frozen=True, eq=False)
class ModelSpec:
    repository: str
    revision: str
    architecture: str
    """The `model_type` of its configuration."""
    checksums: Mapping[str, str]
    """The SHA-256 of each file."""
    size_mb: int

    @property
    def size_label(self) -> str:
        return f"{self.size_mb / 1000:.1f} GB" if self.size_mb >= 1000 else f"{self.size_mb} MB"


DINOV2 = ModelSpec(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "dinov2",
    {
        CONFIG_FILE_NAME: "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d",
        WEIGHTS_FILE_NAME: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    },
    88,
)
SIGLIP2 = ModelSpec(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "siglip",
    {
        CONFIG_FILE_NAME: "fe8b5fe6d5734360678fd71c11c21e1ea3364bd8598d34295d9206335973ffd7",
        TOKENIZER_FILE_NAME: "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
        WEIGHTS_FILE_NAME: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    },
    1505,
)
