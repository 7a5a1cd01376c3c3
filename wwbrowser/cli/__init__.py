"""The command-line interface. No other package imports Typer or Rich."""
