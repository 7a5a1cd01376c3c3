import numpy as np
import ot
import pytest
from scipy.stats import wasserstein_distance
from support.descriptor_helpers import compute_opencv_histograms, score_against_first


def compute_exact_emd(first, second, bins, across):
    centres = (np.array(list(np.ndindex(bins, bins, bins))) + 0.5) * 256 / bins
    pairs = zip(*(compute_opencv_histograms(image, "joint", bins, across, 1) for image in (first, second)), strict=True)
    return np.mean(
        [ot.emd2(h[h > 0], k[k > 0], ot.dist(centres[h > 0], centres[k > 0], "euclidean")) for h, k in pairs]
    )


@pytest.mark.parametrize("across", [1, 3])
def test_emd_is_exact_when_signature_contains_every_cell(images, across):
    expected = [compute_exact_emd(images[0], pixels, 5, across) for pixels in images]
    scores = score_against_first(f"hist-emd:bins=5,clusters=125,across={across}", images)
    np.testing.assert_allclose(-scores, expected, atol=1e-4)


def test_emd_of_default_signatures_approximates_exact_emd(images):
    expected = [compute_exact_emd(images[0], pixels, 20, 1) for pixels in images]
    np.testing.assert_allclose(-score_against_first("hist-emd", images), expected, atol=4)


def test_emd_of_separate_channels_matches_scipy(images):
    levels = np.arange(20) * 256 / 20
    histograms = [compute_opencv_histograms(pixels, "separate", 20, 2, 1) for pixels in images]
    expected = [
        np.mean([wasserstein_distance(levels, levels, h, k) for h, k in zip(histograms[0], other, strict=True)])
        for other in histograms
    ]
    np.testing.assert_allclose(-score_against_first("hist-emd:channels=separate,across=2", images), expected, atol=1e-6)
