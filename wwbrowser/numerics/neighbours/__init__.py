"""Nearest-neighbour search and graph reranking."""
