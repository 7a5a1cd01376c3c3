"""The controls that edit the query."""
