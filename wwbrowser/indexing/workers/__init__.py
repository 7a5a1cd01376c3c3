"""Worker processes that decode files, isolated from the calling process."""
