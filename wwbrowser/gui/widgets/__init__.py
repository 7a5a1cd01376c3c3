"""Reusable widgets, theme and painting helpers."""
