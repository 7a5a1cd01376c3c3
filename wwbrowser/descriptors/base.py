"""The base classes of the methods, which extract a descriptor from an image and score pairs of descriptors."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.errors import InputError, MissingDependencyError
from wwbrowser.core.typing import Array, Floats, Pixels
from wwbrowser.descriptors import protocols
from wwbrowser.descriptors.protocols import Descriptor, FeatureGroups, PointProvenance
from wwbrowser.models.missing_dependency import MissingDependency
from wwbrowser.models.model_store import ModelStore
from wwbrowser.numerics.wald_wolfowitz.statistic import ww_scores

# Percent-encodes, as in a URL, the characters that delimit the parts of a spec.
_SPEC_ESCAPES = {ord(character): f"%{ord(character):X}" for character in "%,+*"}


class MethodFamily(Enum):
    INDEXED = "Everyday"
    PAPER = "The papers' samples"
    BASELINE = "Histogram baselines"


def declare_setting(
    default: Any, description: str, *, bounds: tuple[float, float] | None = None, choices: Iterable[str] = ()
) -> Any:
    """Return the dataclass field of a setting: a number within inclusive `bounds`, or a string from `choices`."""
    return field(default=default, metadata={"description": description, "bounds": bounds, "choices": tuple(choices)})


@dataclass(frozen=True)
class FeatureExtractor(ABC):
    """A converter from an image to a descriptor that the index stores."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Increment it when `extract_descriptor` changes, so that stored descriptors are recomputed."""
    dtype: ClassVar[type] = np.float32
    max_workers: ClassVar[int | None] = None
    """The limit on concurrent extraction processes, for an extractor that needs much memory."""
    max_batch_size: ClassVar[int] = 24
    """The number of files in one job. It bounds the time between results, and the work that a stop discards."""

    @property
    def key(self) -> str:
        """The storage key of the descriptors. Methods with identical descriptors may share one."""
        return "/".join([self.name, str(self.version), *(f"{f.name}={getattr(self, f.name)}" for f in fields(self))])

    @property
    @abstractmethod
    def column_count(self) -> int: ...

    @property
    def model_store(self) -> ModelStore[Any] | None:
        """The files of the neural network that extraction runs, which makes it far slower than the others."""
        return None

    def find_missing_dependency(self) -> MissingDependency | None:
        """Return what extraction lacks, quickly and without network access. Stored descriptors need nothing."""
        return store.find_missing_dependency() if (store := self.model_store) else None

    def check_dependencies(self) -> None:
        """Raise MissingDependencyError if extraction lacks its model."""
        if missing := self.find_missing_dependency():
            hint = f' To download it, run `wwbrowser download {self.name}` or `wwbrowser.download("{self.name}")`.'
            raise MissingDependencyError(missing.message + (hint if missing.action_label else ""))

    def load_model(self) -> None:
        """Load the model before extraction, so that a load failure is not attributed to an image."""
        self.check_dependencies()

    @abstractmethod
    def extract_descriptor(self, pixels: Pixels) -> Descriptor:
        """Return (rows, `column_count`) in `dtype`: a pure function of an image of at most the working size."""

    def extract_batch(self, images: Sequence[Pixels]) -> list[Descriptor]:
        """Return the descriptor of each image. An override may be faster, and differ in rounding."""
        return [self.extract_descriptor(pixels) for pixels in images]

    def pack_descriptor(self, descriptor: Descriptor) -> bytes:
        return descriptor.tobytes()

    def unpack_descriptor(self, data: bytes) -> Descriptor:
        return np.frombuffer(data, self.dtype).reshape(-1, self.column_count)


@dataclass(frozen=True)
class SimilarityMethod(FeatureExtractor):
    """An extractor with a score. Subclasses are frozen dataclasses whose fields come from `declare_setting`."""

    title: ClassVar[str]
    summary: ClassVar[str]
    family: ClassVar[MethodFamily]
    is_symmetric: ClassVar[bool] = True
    uses_colour: ClassVar[bool] = True
    max_region_crops: ClassVar[int] = 48
    """The number of matching areas that a region search extracts descriptors from."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, bounds, choices = getattr(self, setting.name), *map(setting.metadata.get, ("bounds", "choices"))
            if bounds and not bounds[0] <= value <= bounds[1]:
                raise InputError(f"{self.name}: {setting.name} must be from {bounds[0]} to {bounds[1]}, not {value}")
            if choices and value not in choices:
                raise InputError(f"{self.name}: {setting.name} must be one of {', '.join(choices)}, not {value!r}")

    @property
    def embedder(self) -> protocols.Embedder | None:
        return None

    @property
    def region_matcher(self) -> protocols.RegionMatcher | None:
        return None

    @property
    def explainer(self) -> protocols.Explainer | None:
        return None

    @property
    def text_matcher(self) -> protocols.TextMatcher | None:
        return None

    @property
    def spec(self) -> str:
        """The name and non-default settings, as `get_method` parses them, such as `blocks:count=20`."""
        overrides = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}
        settings = ",".join(f"{name}={str(value).translate(_SPEC_ESCAPES)}" for name, value in overrides.items())
        return f"{self.name}:{settings}" if settings else self.name

    def advance_draw(self, offset: int) -> SimilarityMethod:
        """Return the method with a later random draw; a deterministic one returns itself."""
        return self

    def get_sample(self, descriptor: Descriptor) -> Array:
        """Return the part of `descriptor` that is compared, which is also the result of `wwbrowser.describe`."""
        return descriptor

    @abstractmethod
    def stack_descriptors(self, descriptors: Sequence[Descriptor]) -> Any:
        """Convert one or more descriptors to the sliceable batch that `compute_raw_scores` reads fastest."""

    @abstractmethod
    def compute_raw_scores(self, query: Descriptor, batch: Any, workers: int | None = None) -> Floats:
        """Return the similarity (n,) of `query` to each descriptor in `batch`; higher is more similar."""

    def compute_ranking_scores(self, query: Descriptor, others: Sequence[Descriptor], raw_scores: Floats) -> Floats:
        """Return the sort keys (n,) of `others`, on the scale of `raw_scores`. An override may add a term."""
        return raw_scores

    def compute_scores(self, query: Descriptor, others: Sequence[Descriptor]) -> tuple[Floats, Floats]:
        """Return the raw scores and the ranking scores of `others`, computed on one thread."""
        raw_scores = self.compute_raw_scores(query, self.stack_descriptors(others), workers=1)
        return raw_scores, self.compute_ranking_scores(query, others, raw_scores)


@dataclass(frozen=True)
class PointSetMethod(SimilarityMethod):
    """A method whose descriptors hold a point sample, scored by the WW test. It implements `Explainer`."""

    point_types: ClassVar[tuple[str, ...]]
    is_tiled: ClassVar[bool] = False
    is_calibrated: ClassVar[bool] = False
    feature_groups: ClassVar[FeatureGroups] = ()
    cosine_weight: ClassVar[float] = 0

    @property
    def explainer(self) -> protocols.Explainer:
        return self

    @property
    def axis_names(self) -> tuple[str, ...]:
        return ("Red", "Green", "Blue")

    @property
    def block_colour_space(self) -> str | None:
        return None

    def get_sample(self, descriptor: Descriptor) -> NDArray[np.float32]:
        """Return the points (..., n, d) of a descriptor, or of a stack of them."""
        return descriptor.astype(np.float32, copy=False)

    def stack_descriptors(self, descriptors: Sequence[Descriptor]) -> NDArray[np.float32]:
        return self.get_sample(np.concatenate(descriptors).reshape(len(descriptors), -1, self.column_count))

    def compute_raw_scores(self, query: Descriptor, batch: Any, workers: int | None = None) -> Floats:
        return ww_scores(self.get_sample(query), batch, workers)

    @abstractmethod
    def trace_points(self, descriptor: Descriptor, thumbnail: Pixels) -> PointProvenance: ...
