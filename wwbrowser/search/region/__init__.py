"""Search for images that contain a region of the query image."""
