"""The window's state and background tasks. Nothing here imports Qt."""
