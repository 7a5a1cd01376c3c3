"""Errors, type aliases, tasks, SQLite connections and directories. It depends on no other package."""
