"""Per-image vectors and the k-nearest-neighbour graph, as arrays keyed by image id."""
