"""One module per command. Typer derives its options and help from the parameters and docstring of `run_command`."""
