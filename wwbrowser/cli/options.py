"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.search.metadata_filters import FLAG_CHOICES

Directory = Annotated[
    Path, typer.Argument(help="A folder of pictures with its subfolders, or @library.", readable=False)
]
Method = Annotated[
    str | None,
    typer.Option("--method", "-m", help="What to match by; see `wwbrowser methods`.", show_default=DEFAULT_METHOD.name),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Let --out replace a file that wwbrowser did not write.")]
HitsFile = Annotated[
    Path | None, typer.Option(help="Write a .csv or .json table, or a .png, .svg or .pdf contact sheet.")
]
CopyTo = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Copy the pictures there, replacing no file.")]
Title = Annotated[str, typer.Option(metavar="TEXT", help="The title of a contact sheet.")]
Pictures = Annotated[
    list[Path] | None, typer.Argument(help="Pictures of the folder.", readable=False, show_default=False)
]


def _declare_option(value_type: Any, description: str, metavar: str | None = None) -> Any:
    return Annotated[value_type | None, typer.Option(metavar=metavar, help=description)]


_FILTER_OPTIONS = {
    "name": _declare_option(str, "Only paths with all these words; * and ? are wildcards.", "WORDS"),
    "subfolder": _declare_option(str, "Only this folder within FOLDER, and those below it.", "PATH"),
    "taken_from": _declare_option(str, "Only pictures of this day or later.", "YYYY-MM-DD"),
    "taken_until": _declare_option(str, "Only pictures of this day or earlier.", "YYYY-MM-DD"),
    "min_megapixels": _declare_option(float, "Only pictures at least this large."),
    "max_megapixels": _declare_option(float, "Only pictures at most this large."),
    "keyword": _declare_option(str, "Only pictures with these words in their keywords, title or caption.", "WORDS"),
    "camera": _declare_option(str, "Only pictures whose camera has this in its name.", "TEXT"),
    "lens": _declare_option(str, "Only pictures whose lens has this in its name.", "TEXT"),
    "exposure": _declare_option(str, 'Only these settings, such as "iso>=1600 f<2.8 s>1/30 mm=35".', "CONDITIONS"),
    "min_rating": _declare_option(int, "Only pictures with at least this many stars."),
    "flag": _declare_option(str, f"Only pictures with this flag: {', '.join(FLAG_CHOICES)}.", "FLAG"),
    "tag": _declare_option(list[str], "Only pictures with this tag; may be repeated.", "TAG"),
    "album": _declare_option(str, "Only pictures of this album.", "NAME"),
    "fold_bursts": Annotated[
        bool | None, typer.Option("--fold-bursts", help="Let one of several nearly identical shots stand for all.")
    ],
}


def add_filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declare the filter options for a command that takes them as `**filters`. Those that are not given are None."""
    signature = inspect.signature(command)
    parameters = [item for item in signature.parameters.values() if item.kind is not item.VAR_KEYWORD]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _FILTER_OPTIONS.items()
    ]
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {item.name: item.annotation for item in parameters}
    return command
