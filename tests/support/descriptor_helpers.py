"""Inputs and reference computations for the tests of the descriptors."""

import cv2
import numpy as np

from wwbrowser.descriptors.registry import get_method


def make_noise_pixels(*shape, level_count=256):
    """Return uniform noise (*shape, 3) below `level_count`, seeded by `shape`."""
    return np.random.default_rng(shape).integers(level_count, size=(*shape, 3), dtype=np.uint8)


def trace_point_centres(method, pixels):
    """Return the rows and the columns of the centres of the boxes from `trace_points`."""
    boxes = method.trace_points(method.extract_descriptor(pixels), pixels).boxes
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2 * pixels.shape[1::-1]).astype(int).T
    return y, x


def score_against_first(spec, images):
    """Return the raw score of each of `images`, with the first as the query."""
    method = get_method(spec)
    descriptors = [method.extract_descriptor(pixels) for pixels in images]
    return method.compute_raw_scores(descriptors[0], method.stack_descriptors(descriptors))


def compute_opencv_histograms(pixels, channels, bins, across, down):
    """Return one normalised histogram per block, or per channel of each block."""
    blocks = [block.copy() for band in np.split(pixels, down) for block in np.split(band, across, axis=1)]
    channel_groups = [[0, 1, 2]] if channels == "joint" else [[0], [1], [2]]
    histograms = [
        cv2.calcHist([block], group, None, [bins] * len(group), [0, 256] * len(group)).ravel()
        for block in blocks
        for group in channel_groups
    ]
    counts = np.array(histograms, float)
    return counts / counts.sum(axis=1, keepdims=True)
