"""The similarity map of the collection."""
