"""The point samples of the two papers."""
