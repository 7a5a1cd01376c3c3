"""Low-dimensional embeddings of dissimilarities and graphs."""
