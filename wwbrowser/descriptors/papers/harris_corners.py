"""The salient points that the conference paper proposes (5), detected as colour Harris corners."""

from dataclasses import dataclass

import numpy as np

from wwbrowser.core.typing import Array, Integers, Pixels
from wwbrowser.descriptors.papers.point_sampling import PointSamplingMethod

_WINDOW_SIGMA_PX = 1.5
_HARRIS_K = 0.04
_PEAK_WINDOW_PX = 9
_INVERSE_GOLDEN_RATIO = (5**0.5 - 1) / 2


def _compute_harris_response(pixels: Pixels) -> Array:
    """Return float32 (height, width): det M - k trace(M)^2, with the structure tensor M summed over R, G and B."""
    from scipy.ndimage import gaussian_filter

    padded = np.pad(np.moveaxis(pixels, -1, 0), ((0, 0), (1, 1), (1, 1)), "edge").astype(np.float32, "C")
    dx, dy = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2], padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    xx, xy, yy = (gaussian_filter((a * b).sum(axis=0), _WINDOW_SIGMA_PX) for a, b in ((dx, dx), (dx, dy), (dy, dy)))
    return xx * yy - xy**2 - _HARRIS_K * (xx + yy) ** 2


@dataclass(frozen=True)
class HarrisCorners(PointSamplingMethod):
    name = "salient"
    title = "Salient points"
    summary = "The colours at the strongest colour corners."
    point_types = ("salient point",)

    def select_pixel_indices(self, pixels: Pixels) -> Integers:
        from scipy.ndimage import maximum_filter

        response = _compute_harris_response(pixels)
        peaks = np.flatnonzero((response > 0) & (response == maximum_filter(response, _PEAK_WINDOW_PX)))
        corners = peaks[np.argsort(-response.flat[peaks], kind="stable")[: self.count]]
        # A smooth image has too few corners, so the sample is padded with the points of a Fibonacci lattice.
        padding_count = self.count - len(corners)
        steps = np.arange(padding_count) + 0.5
        height, width = response.shape
        rows, columns = steps * height // max(padding_count, 1), steps * _INVERSE_GOLDEN_RATIO % 1 * width
        return np.concatenate([corners, (rows * width + columns).astype(np.intp)])
