"""The use cases that the window, the commands and the Python API share. Nothing here imports Qt."""
