"""Weighted combinations of methods. W is a standard score, so its values for different samples can be averaged."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import Floats
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.registry import DEFAULT_METHOD, get_method


@dataclass(frozen=True)
class WeightedMethods:
    """The methods by which images are matched. A single method is one component with weight 1."""

    components: tuple[tuple[SimilarityMethod, float], ...]
    """Each method with its weight; the weights sum to 1."""

    @property
    def methods(self) -> tuple[SimilarityMethod, ...]:
        return tuple(method for method, _ in self.components)

    @property
    def weights(self) -> Floats:
        return np.array([weight for _, weight in self.components])

    @property
    def has_embeddings(self) -> bool:
        """Whether results are reranked over the k-NN graph, and scored from 0 to 100."""
        return all(method.embedder for method in self.methods)

    @property
    def required_extractors(self) -> tuple[SimilarityMethod, ...]:
        """One method per descriptor key to store. Indexed methods also need the default one, to detect copies."""
        methods = (*self.methods, DEFAULT_METHOD) if self.has_embeddings else self.methods
        return tuple({method.key: method for method in methods}.values())

    @property
    def score_thresholds(self) -> tuple[float, float, float]:
        thresholds = [method.embedder.score_thresholds for method in self.methods if method.embedder]
        return tuple((self.weights @ thresholds).tolist())

    @property
    def primary_method(self) -> SimilarityMethod:
        return max(self.components, key=lambda component: component[1])[0]

    @property
    def text_method(self) -> SimilarityMethod | None:
        return next((method for method in self.methods if method.text_matcher), None)

    @property
    def has_ww_statistic(self) -> bool:
        return self.primary_method.explainer is not None

    @property
    def pvalue_kind(self) -> str | None:
        """The validity of p: "calibrated", which requires independent draws, "nominal", or None without a test."""
        if not (explainer := self.primary_method.explainer):
            return None
        return "calibrated" if explainer.is_calibrated and len(self.components) == 1 else "nominal"

    @property
    def title(self) -> str:
        if len(self.components) > 1:
            return " + ".join(f"{weight:.0%} {method.title}" for method, weight in self.components)
        settings = self.primary_method.spec.partition(":")[2].replace("=", " ").replace(",", ", ")
        return f"{self.primary_method.title}, {settings}" if settings else self.primary_method.title

    @property
    def spec(self) -> str:
        if len(self.components) == 1:
            return self.primary_method.spec
        return "+".join(f"{weight:.4g}*{method.spec}" for method, weight in self.components)


MethodSpec = str | SimilarityMethod | WeightedMethods | Mapping[str, float] | None


def parse_methods(spec: MethodSpec) -> WeightedMethods:
    """Parse `"colour"`, `"2*colour+texture"` or `{"colour": 2, "texture": 1}`. None selects the default method."""
    if isinstance(spec, WeightedMethods):
        return spec
    if isinstance(spec, SimilarityMethod):
        return WeightedMethods(((spec, 1.0),))
    terms = spec.items() if isinstance(spec, Mapping) else map(_parse_term, str(spec or DEFAULT_METHOD.name).split("+"))
    weights: dict[SimilarityMethod, float] = {}
    for term, weight in terms:
        if not 0 <= weight < math.inf:
            raise InputError(f"The weight of {term} must be zero or more, not {weight}")
        method = get_method(term)
        if weight:
            weights[method] = weights.get(method, 0) + weight
    if not weights:
        raise InputError(f"At least one method must have a weight above zero, but method is {spec!r}")
    if len(weights) > 1 and not all(method.explainer for method in weights):
        raise InputError(f"Only methods that use the WW test can be mixed, not {spec!r}: histograms have no W")
    return WeightedMethods(tuple((method, weight / sum(weights.values())) for method, weight in weights.items()))


def _parse_term(text: str) -> tuple[str, float]:
    weight, _, spec = text.rpartition("*")
    try:
        return spec, float(weight or 1)
    except ValueError:
        raise InputError(f"{text!r} is not a weight times a method, such as 2*colour") from None
