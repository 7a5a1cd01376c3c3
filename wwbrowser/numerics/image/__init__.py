"""Resampling, registration and comparison of pixel arrays."""
