"""The review of label suggestions."""
