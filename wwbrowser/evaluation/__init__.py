"""Retrieval evaluation of methods on labelled images, and the papers' experiments."""
