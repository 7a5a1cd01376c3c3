"""The panel that explains why two images match."""
