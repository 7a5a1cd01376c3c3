"""One module per decoding library, and the registry that selects among them."""
