"""The displayed score scale: W or a text's logit mapped to 0..100, and its labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from wwbrowser.core.typing import Array

WEAK_SCORE_LIMIT, GOOD_SCORE_LIMIT = 25, 50
_BREAKPOINTS = (0, WEAK_SCORE_LIMIT, GOOD_SCORE_LIMIT, 80, 95, 100)
PAIR_LABELS = ("Weak match", "Somewhat alike", "Alike", "Very alike", "Practically the same")
TEXT_LABELS = ("Weak match", "Possible match", "Good match", "Strong match", "Strong match")
# The logit at each breakpoint, measured by `benchmarks/text_search.py`.
_TEXT_LOGITS = (-20.0, -7.0, -5.0, 0.0, 5.0, 30.0)


def scale_scores(w: ArrayLike, thresholds: tuple[float, float, float]) -> Array:
    """Map W to 0..100, piecewise linearly. For samples of about 60 points W spans -11..11; only copies exceed 7."""
    return np.interp(np.asarray(w), (-11, *thresholds, 7, 11), _BREAKPOINTS)


def scale_text_logits(logits: Array) -> Array:
    return np.interp(logits, _TEXT_LOGITS, _BREAKPOINTS)


def get_score_label(score: float, labels: Sequence[str] = PAIR_LABELS) -> str:
    return labels[int(np.searchsorted(_BREAKPOINTS[1:-1], score, "right"))]
