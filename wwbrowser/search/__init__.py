"""Queries, and the pipeline that ranks the indexed images by them."""
