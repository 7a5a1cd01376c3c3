"""Names for clusters, chosen from resources/vocabulary.txt by a model that matches texts."""

from dataclasses import replace
from functools import cache

import numpy as np

from wwbrowser.core.resources import get_resource_path
from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import Floats
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.layout.clusters import Clustering
from wwbrowser.search.context import SearchContext

_SAMPLE_SIZE = 48
# A word fits an image if its logit is at least this, and within this gap of that image's best word.
_MIN_LOGIT, _MAX_LOGIT_GAP = -8.0, 4.0
_MIN_FITTING_FRACTION = 0.6


@cache
def load_vocabulary() -> tuple[str, ...]:
    lines = get_resource_path("vocabulary.txt").read_text().splitlines()
    return tuple(word for line in lines if line and not line.startswith("#") for word in line.split(", "))


def list_prompts() -> tuple[str, ...]:
    # Without an article, the model takes a noun for the name of a pet or a person.
    return tuple(f"a photo of {'an' if word[0] in 'aeiou' else 'a'} {word}." for word in load_vocabulary())


def name_clusters(
    context: SearchContext, methods: WeightedMethods, clustering: Clustering, task: TaskContext
) -> Clustering:
    """Return `clustering` with labels, or unchanged if `methods` has no installed model for texts."""
    method, candidates = methods.text_method, context.get_candidates(methods)
    if not (method and method.text_matcher and clustering.members) or method.find_missing_dependency():
        return clustering
    embeddings, words, labels = candidates.get_embeddings(method), load_vocabulary(), []
    texts = list_prompts()
    for rows in clustering.members:
        sample = rows[np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE_SIZE)).astype(int)]
        indices = candidates.find_indices(clustering.snapshot.image_ids[sample])
        index = select_word(method.text_matcher.compute_vocabulary_logits(texts, embeddings[indices], task))
        labels.append(None if index is None else words[index])
    return replace(clustering, labels=labels)


def select_word(logits: Floats) -> int | None:
    """Return the column of `logits` (images, words) with the highest mean among those that fit most images."""
    is_fitting = logits >= np.maximum(logits.max(axis=1, keepdims=True) - _MAX_LOGIT_GAP, _MIN_LOGIT)
    columns = np.flatnonzero(is_fitting.mean(axis=0) >= _MIN_FITTING_FRACTION)
    return int(columns[logits[:, columns].mean(axis=0).argmax()]) if len(columns) else None
