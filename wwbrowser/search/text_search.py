"""Scores of images against a text: by a model and by their names and keywords, combined with examples and a palette."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.paths import normalize_name
from wwbrowser.core.typing import Floats, Integers, Mask
from wwbrowser.descriptors.registry import PALETTE_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.search.context import SearchContext, cache_per_context
from wwbrowser.search.metadata_filters import match_word, split_words
from wwbrowser.search.palette_search import score_palette
from wwbrowser.search.palettes import Palette
from wwbrowser.search.query import TextQuery
from wwbrowser.search.query_image import QueryImage
from wwbrowser.search.relevance_feedback import aggregate_scores, select_feedback_candidates
from wwbrowser.search.score_scale import WEAK_SCORE_LIMIT, scale_scores, scale_text_logits
from wwbrowser.search.scoring import ScoredCandidates, SearchRequest, score_candidates

# The letters of the scripts that separate their words. In a name, such a word must not be part of a longer one.
_LETTER = "[a-z\u00df-\u00f6\u00f8-\u052f]"
# A specific text has high logits, beside which an image that fits only one of its words is no match.
_MAX_LOGIT_GAP = 7.0
_TIER_GAP = 1000


class TextMatches(NamedTuple):
    """One value for each candidate."""

    logits: Floats
    """Minus infinity for an image that the model has not reached."""
    is_named: Mask
    """Whether every word is in the file name, the details or the tags."""
    has_keyword: Mask
    """Whether the image is named, but not by its file name alone."""

    def select_matches(self, filter_mask: Mask) -> Mask:
        """Return whether each candidate is named, or fits both absolutely and against the best in `filter_mask`."""
        is_near_best = self.logits >= self.logits[filter_mask].max(initial=-np.inf) - _MAX_LOGIT_GAP
        return self.is_named | (is_near_best & (scale_text_logits(self.logits) >= WEAK_SCORE_LIMIT))


def normalize_text(text: str) -> str:
    return normalize_name(sanitize_text(" ".join(text.split())))


def match_text(context: SearchContext, query: TextQuery, rows: Integers) -> TextMatches:
    text = normalize_text(query.text)
    is_named, is_only_in_name = np.ones((2, len(context.snapshot)), bool)
    for word in split_words(text):
        is_in_name = _match_file_names(context, word)
        is_only_in_name &= is_in_name
        if not (is_named := is_named & (is_in_name | match_word(context, word))).any():
            break
    logits = _compute_logits(context, query.scoring_methods, text)
    return TextMatches(logits[rows], is_named[rows], (is_named & ~is_only_in_name)[rows])


def score_text(request: SearchRequest, query: TextQuery) -> ScoredCandidates:
    """Score by the mean of the scores, from 0 to 100, for the text, the palette and the positive examples.

    The named images come first, and the weak matches last.
    """
    matches = match_text(request.context, query, request.candidates.rows)
    indices, terms = _select_candidates(request, query, matches), []

    def score_examples(images: tuple[QueryImage, ...]) -> Floats:
        scores = [score_candidates(request, image, indices, rerank=False).pair_scores for image in images]
        return scale_scores(aggregate_scores(scores), request.methods.score_thresholds)

    if query.palette:
        terms.append(_score_palette(request, query.palette, indices))
    if query.more:
        terms.append(score_examples(query.more))
    scores = np.mean([scale_text_logits(matches.logits[indices]), *terms], axis=0)
    if query.less and len(indices):
        penalties = score_examples(query.less)
        scores -= np.maximum(penalties - np.median(penalties), 0)
    tiers = matches.is_named[indices].astype(int) + matches.select_matches(request.filter_mask)[indices]
    return ScoredCandidates(indices, scores + _TIER_GAP * tiers, scores.clip(0), np.zeros(len(indices)))


def _select_candidates(request: SearchRequest, query: TextQuery, matches: TextMatches) -> Integers:
    """Return the union of one shortlist for the text, one for the palette, and one for each positive example."""
    from wwbrowser.numerics.neighbours.top_k import find_top_k

    indices = np.flatnonzero(request.filter_mask)
    if not (size := request.get_shortlist_size(len(indices))):
        return indices
    shortlists = [
        indices[find_top_k((matches.logits.clip(-_TIER_GAP / 2) + _TIER_GAP * matches.is_named)[indices], size)]
    ]
    if query.palette:
        shortlists.append(score_palette(request, query.palette).indices)
    if query.more:
        shortlists.append(select_feedback_candidates(request, query.more))
    return np.intersect1d(np.concatenate(shortlists), indices)


def _score_palette(request: SearchRequest, palette: Palette, indices: Integers) -> Floats:
    mask = np.isin(np.arange(len(request.candidates)), indices)
    scored = score_palette(replace(request, filter_mask=mask, top_k=None), palette)
    return scale_scores(scored.pair_scores, PALETTE_METHOD.score_thresholds)


@cache_per_context
def _compute_logits(context: SearchContext, methods: WeightedMethods, text: str) -> Floats:
    candidates, method, logits = (
        context.get_candidates(methods),
        methods.text_method,
        np.full(len(context.snapshot), -np.inf),
    )
    assert method and method.text_matcher
    if len(candidates):
        logits[candidates.rows] = method.text_matcher.compute_text_logits(text, candidates.get_embeddings(method))
    return logits


@cache_per_context
def _match_file_names(context: SearchContext, word: str) -> Mask:
    """Return whether each row's file name, without its directory, contains `word`."""
    paths, word = context.snapshot.casefolded_paths, normalize_name(word.casefold())
    before, after = (re.match(_LETTER, character) is not None for character in (word[0], word[-1]))
    pattern = re.compile(f"(?<!{_LETTER})" * before + re.escape(word) + f"(?!{_LETTER})" * after)
    mask = np.zeros(len(paths), bool)
    mask[[row for row, path in enumerate(paths) if word in path and pattern.search(path, path.rfind("/") + 1)]] = True
    return mask
