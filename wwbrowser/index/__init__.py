"""The rebuildable index: one SQLite file for each root directory."""
