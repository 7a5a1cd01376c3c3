"""Synchronization of an index with its root directory, and construction of its k-NN graphs."""
