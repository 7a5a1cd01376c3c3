"""The methods `look`, `texture` and `colour`."""
