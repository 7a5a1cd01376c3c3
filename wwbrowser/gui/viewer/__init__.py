"""Full-window image views."""
