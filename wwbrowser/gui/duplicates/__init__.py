"""The duplicate review dialog."""
