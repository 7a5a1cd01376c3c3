from pathlib import Path
from typing import Annotated, Any

import typer

from wwbrowser.cli import options
from wwbrowser.cli.console import open_updated_collection, print_stderr
from wwbrowser.cli.result_output import report_hits
from wwbrowser.core.errors import InputError
from wwbrowser.export.output_files import check_output_file
from wwbrowser.search.palettes import parse_palette
from wwbrowser.search.query import SORT_ORDERS, parse_box
from wwbrowser.search.query_parsing import select_search_methods
from wwbrowser.search.score_scale import TEXT_LABELS


@options.add_filter_options
def run_command(
    folder: options.Directory,
    query: Annotated[Path | None, typer.Argument(help="A picture, inside the folder or not.", readable=False)] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="What the pictures show; needs `wwbrowser download semantic`.")
    ] = None,
    weak: Annotated[bool, typer.Option("--weak", help="With --text, also list the pictures that do not fit.")] = False,
    method: options.Method = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="How many pictures.", show_default="20; with filters alone, all")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Test every picture, with no shortlist.")] = False,
    region: Annotated[
        str | None,
        typer.Option(metavar="L,T,R,B", help="Find this part of QUERY: left, top, right and bottom, in 0..1."),
    ] = None,
    more: Annotated[
        list[Path] | None, typer.Option(help="A further picture to be like; may be repeated.", readable=False)
    ] = None,
    less: Annotated[
        list[Path] | None, typer.Option(help="A picture to be unlike; may be repeated.", readable=False)
    ] = None,
    colours: Annotated[
        list[str] | None,
        typer.Option(
            "--colours", "--colors", metavar="CODES", help='In place of QUERY: up to five, such as "c0392b:2 f5deb3".'
        ),
    ] = None,
    significance: Annotated[
        float | None, typer.Option(help="Hide the matches that the test rejects at this level, such as 0.05.")
    ] = None,
    other_folders: Annotated[bool, typer.Option("--other-folders", help="Leave out QUERY's own folder.")] = False,
    like_album: Annotated[str | None, typer.Option(metavar="NAME", help="Find more like all of this album.")] = None,
    sort: Annotated[str | None, typer.Option(metavar="ORDER", help=f"For a listing: {', '.join(SORT_ORDERS)}.")] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Save this search.")] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="Repeat a saved search.")] = None,
    as_json: options.AsJson = False,
    out: options.HitsFile = None,
    force: options.Force = False,
    title: options.Title = "",
    copy_to: options.CopyTo = None,
    **filters: Any,
) -> None:
    """List the pictures most like QUERY, a part of it, some words or some colours: rank, score and path.

    With filters alone, list the pictures that pass them.
    """
    if out:
        check_output_file(out, overwrite=force)
    box = None if region is None else parse_box(region.replace(",", " ").split())
    palette = parse_palette(" ".join(colours)) if colours else None
    is_ranked = bool(query or more or less or box or palette or like_album or text is not None)
    filters["other_folders"] = other_folders
    if saved and (is_ranked or method or sort or save or significance or exact or weak or any(filters.values())):
        raise InputError(
            "--saved repeats a search as it is, so it takes no query, method, filter or other search option"
        )
    if not (is_ranked or saved or sort or any(filters.values())):
        raise InputError("Give a picture to search by, --text, --colours, or a filter")
    methods = select_search_methods(method, has_text=text is not None, has_palette=bool(palette))
    with open_updated_collection(folder, methods) as (collection, on_progress):
        if like_album:
            if not (members := collection.get_album(like_album)):
                raise InputError(f"The album {like_album!r} has no pictures here")
            more = [*(more or ()), *members]
        if saved:
            count = top or (20 if collection.service.annotations.load_search(saved).is_ranked else None)
            hits = collection.run_search(saved, count, on_progress=on_progress)
        else:
            hits = collection.search(
                query,
                top or (20 if is_ranked else None),
                text=text,
                weak=weak,
                method=method,
                exact=exact,
                region=box,
                more=more or (),
                less=less or (),
                colours=palette,
                significance=significance,
                sort=sort,
                save_as=save,
                on_progress=on_progress,
                **filters,
            )
            if hits.weak and not hits:
                print_stderr("No picture fits these words. --weak lists the closest.")
            elif text and hits and all(hit.label in TEXT_LABELS[:2] and not hit.named for hit in hits):
                print_stderr("No picture fits these words well.")
        report_hits(
            hits,
            collection,
            out,
            copy_to,
            overwrite=force,
            as_json=as_json,
            title=title,
            always_report_hidden=bool(significance),
        )
    if significance and methods.pvalue_kind == "nominal":
        print_stderr("This method's p is only nominal; that of --method pixels is calibrated.")
