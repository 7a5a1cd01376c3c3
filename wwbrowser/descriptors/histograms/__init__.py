"""The histogram baselines."""
