"""Numerical algorithms on arrays: the Wald-Wolfowitz test, embeddings, vector search and image kernels."""
