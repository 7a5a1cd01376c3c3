"""Kernels for feature extraction."""
