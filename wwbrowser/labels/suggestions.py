"""Likely label errors, and labels for unlabelled images, by a weighted vote of each image's graph neighbours."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.typing import Array, Floats, Integers
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.snapshot import ImageRecord
from wwbrowser.labels.sources import UNLABELLED, LabelSource, TargetFinder, read_labels
from wwbrowser.search.context import SearchContext

_VOTER_COUNT = 15
_RANK_WEIGHTS = np.arange(1, _VOTER_COUNT + 1) ** -0.5
_PROPAGATION_STEPS = 4
_MIN_PROPAGATED_VOTE = 1e-3


@dataclass(frozen=True)
class LabelSuggestion:
    path: Path
    label: str | None
    """The present label; None for an unlabelled picture."""
    suggested_label: str
    confidence: float
    """From 0 to 1. It orders the suggestions, and is no calibrated probability."""
    target_folder: Path | None
    """Where accepting moves the picture; None if it changes a tag."""
    image: ImageRecord = field(repr=False, compare=False)


def suggest_labels(context: SearchContext, methods: WeightedMethods, source: LabelSource) -> list[LabelSuggestion]:
    """Return the likely errors and then the proposals, each by descending confidence. The graphs must be complete."""
    snapshot, labels, candidates = (
        context.snapshot,
        read_labels(context.annotations, source),
        context.get_candidates(methods),
    )
    if len(labels.names) < 2:
        origin = "subfolders" if source.tags is None else "tags"
        raise InputError(
            f"Checking labels needs at least two, but the {origin} of {snapshot.roots} give {len(labels.names)}"
        )
    own_labels = labels.indices[candidates.rows]
    votes = sum(
        weight * _count_votes(graph.rank_neighbours(), own_labels, len(labels.names))
        for method, weight in methods.components
        if (graph := candidates.get_graph(method))
    )
    if isinstance(votes, int):
        return []
    best_labels, confidences = _choose_labels(votes, own_labels)
    directories, directory_indices = snapshot.directories
    finder, suggestions = TargetFinder(labels, directory_indices) if source.tags is None else None, []
    for index in np.lexsort((-confidences, own_labels == UNLABELLED)).tolist():
        row, label = candidates.rows[index], labels.names[best_labels[index]]
        if not confidences[index] or sanitize_text(label) in context.annotations.list_names(Kind.DISMISSED_LABEL, row):
            continue
        target, image = None, snapshot.get_record(row)
        if finder:
            directory_index = directory_indices[row]
            relative_path = finder.find_directory(
                directories[directory_index], labels.label_directories[directory_index], label
            )
            target = snapshot.roots / relative_path
        own_label = None if own_labels[index] == UNLABELLED else labels.names[own_labels[index]]
        suggestions.append(LabelSuggestion(image.path, own_label, label, float(confidences[index]), target, image))
    return suggestions


def _count_votes(neighbours: Array, labels: Integers, label_count: int) -> Any:
    """Return the sparse (images, labels) fractions of votes. `neighbours` (images, k) is sorted, and padded with -1."""
    from scipy.sparse import csr_array, diags_array

    def build_weights(is_voter: Array) -> Any:
        ranks = is_voter.cumsum(axis=1) - 1
        rows, slots = np.nonzero(is_voter & (ranks < _VOTER_COUNT))
        weights = _RANK_WEIGHTS[ranks[rows, slots]]
        weights /= np.bincount(rows, weights)[rows]
        return csr_array((weights, (rows, neighbours[rows, slots])), (len(labels), len(labels)))

    labelled = np.flatnonzero(labels >= 0)
    one_hot = csr_array((np.ones(len(labelled)), (labelled, labels[labelled])), (len(labels), label_count))
    is_unlabelled = diags_array((labels == UNLABELLED).astype(float))
    direct_votes = build_weights((neighbours >= 0) & (labels[neighbours] >= 0)) @ one_hot
    # An unlabelled image may have no labelled neighbour, so labels spread among those (Zhu and Ghahramani 2002).
    transitions, spread_votes = is_unlabelled @ build_weights(neighbours >= 0), 0 * one_hot
    for _ in range(_PROPAGATION_STEPS):
        spread_votes = transitions @ (one_hot + spread_votes)
        spread_votes = spread_votes.multiply(spread_votes > _MIN_PROPAGATED_VOTE)
    # The square root keeps a few labelled examples from giving only tiny confidences.
    return (
        diags_array((labels >= 0).astype(float)) @ direct_votes
        + diags_array((spread_votes.sum(axis=1) + 1e-12) ** -0.5) @ spread_votes
    )


def _choose_labels(votes: Any, labels: Integers) -> tuple[Integers, Floats]:
    """Return each image's best other label, and the confidence in it, which is 0 if its own is better supported."""
    labelled, votes = np.flatnonzero(labels >= 0), votes.tocoo()
    is_own = votes.col == labels[votes.row]
    own_support = np.bincount(votes.row[is_own], votes.data[is_own], len(labels))
    votes.data[is_own] = 0
    other_votes = votes.tocsr()
    best_labels, best_votes = other_votes.argmax(axis=1), other_votes.max(axis=1).toarray().ravel()
    # A small class cannot fill a neighbourhood, so support is relative to its maximum. The other class is treated as
    # at least as large as the image's own, or else a single stray would outvote a large class.
    class_sizes = np.bincount(labels[labelled], minlength=votes.shape[1])
    peer_counts, max_support = class_sizes[labels[labelled]] - 1, _RANK_WEIGHTS.cumsum() / _RANK_WEIGHTS.sum()
    own_support[labelled] /= max_support.take(peer_counts - 1, mode="clip")
    own_support[labelled[peer_counts == 0]] = 1
    best_votes[labelled] /= max_support.take(
        np.maximum(class_sizes[best_labels[labelled]], peer_counts) - 1, mode="clip"
    )
    own_support, best_votes = own_support.clip(0, 1), best_votes.clip(0, 1)
    return best_labels, np.where(best_votes > own_support, best_votes * (1 - own_support), 0)
