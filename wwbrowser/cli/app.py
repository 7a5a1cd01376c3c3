"""The Typer application: command discovery, and the conversion of errors to exit messages."""

import logging
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from wwbrowser.cli import commands
from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.formatting import sanitize_text


def _show_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        typer.echo(f"wwbrowser {version('wwbrowser')}")
        raise typer.Exit


def _declare_global_options(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Browse pictures by similarity. `wwbrowser [FOLDER]` opens the window; the commands need no display."""


def build_app(command_name: str | None = None) -> typer.Typer:
    """Build the application. If `command_name` is a known command, import and register only that one."""
    app = typer.Typer(
        callback=_declare_global_options,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [command_name] if command_name in names else names:
        app.command(name)(import_module(f"{commands.__name__}.{name}").run_command)
    return app


def run_app() -> None:
    logging.basicConfig(format="%(message)s")
    # Undecodable file names are written as their original bytes. A Windows code page cannot encode most names.
    sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors="surrogateescape")  # type: ignore[union-attr]
    try:
        build_app(*sys.argv[1:2])(prog_name="wwbrowser")
    except WWBrowserError as error:
        sys.exit(f"wwbrowser: {sanitize_text(error)}")
    except OSError as error:
        sys.exit(f"wwbrowser: {sanitize_text(error.filename or 'error')}: {error.strerror}")
