"""Qt adapters for actions, settings, thumbnails, the desktop and file system events."""
