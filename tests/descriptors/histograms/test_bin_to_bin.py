import cv2
import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy
from support.descriptor_helpers import compute_opencv_histograms, score_against_first


def compare_with_opencv(h, k, measure):
    return cv2.compareHist(h.astype(np.float32), k.astype(np.float32), measure)


REFERENCE_MEASURES = {
    "hist-intersection": lambda h, k: compare_with_opencv(h, k, cv2.HISTCMP_INTERSECT),
    # OpenCV computes 2 sum (h - k)^2 / (h + k), four times the paper's statistic.
    "hist-chi2": lambda h, k: -compare_with_opencv(h, k, cv2.HISTCMP_CHISQR_ALT) / 4,
    "hist-jeffrey": lambda h, k: -2 * jensenshannon(h, k) ** 2,
    "hist-kl": lambda h, k: -entropy(h, 0.99 * k + 0.01 / len(k)),
}


@pytest.mark.parametrize(
    "settings", [("joint", 20, 1, 1), ("joint", 6, 3, 2), ("separate", 20, 1, 1), ("separate", 32, 2, 4)]
)
@pytest.mark.parametrize("name", REFERENCE_MEASURES)
def test_raw_scores_match_opencv_and_scipy(images, name, settings):
    histograms = [compute_opencv_histograms(pixels, *settings) for pixels in images]
    expected = [np.mean(list(map(REFERENCE_MEASURES[name], histograms[0], other, strict=True))) for other in histograms]
    spec = "{}:channels={},bins={},across={},down={}".format(name, *settings)
    np.testing.assert_allclose(score_against_first(spec, images), expected, atol=1e-6)
