"""EXIF, XMP and container metadata."""
