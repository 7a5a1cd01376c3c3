"""The user's own data and the journal of its changes. Unlike an index, it can never be rebuilt."""
