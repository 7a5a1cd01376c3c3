"""What the index must contain before an operation can run."""

from dataclasses import dataclass

from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.search.query import PaletteQuery, Query, TextQuery


@dataclass(frozen=True)
class Requirements:
    extractors: frozenset[SimilarityMethod]
    """Every image needs a descriptor of each."""
    graph_methods: frozenset[WeightedMethods] = frozenset()
    """Those of their methods that have an embedder need a complete k-NN graph."""

    def __or__(self, other: Requirements) -> Requirements:
        return Requirements(self.extractors | other.extractors, self.graph_methods | other.graph_methods)

    def exclude_models(self) -> Requirements:
        """Return the part that needs no neural network, and so takes a small fraction of the time."""
        return Requirements(
            frozenset(extractor for extractor in self.extractors if not extractor.model_store),
            frozenset(item for item in self.graph_methods if not any(method.model_store for method in item.methods)),
        )


def get_method_requirements(methods: WeightedMethods, *, with_graphs: bool = True) -> Requirements:
    return Requirements(frozenset(methods.required_extractors), frozenset([methods] * with_graphs))


def get_query_requirements(query: Query) -> Requirements:
    # A palette or a text is not an image, so it has no position in a k-NN graph.
    has_graphs = not isinstance(query, PaletteQuery | TextQuery)
    requirements = get_method_requirements(query.scoring_methods, with_graphs=has_graphs)
    return requirements | get_method_requirements(parse_methods(DEFAULT_METHOD)) if query.fold_bursts else requirements
