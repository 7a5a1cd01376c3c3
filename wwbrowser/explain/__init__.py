"""The comparison of one image pair, and its joint spanning tree."""
