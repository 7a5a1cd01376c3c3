"""Overrides of the size limits, so that small collections take the code paths of large ones."""

from wwbrowser.services.index_service import IndexService


def override_config(monkeypatch, **overrides):
    """Set fields of the process-wide `Config` until the test ends."""
    for field_name, value in overrides.items():
        monkeypatch.setattr(IndexService.config, field_name, value)
