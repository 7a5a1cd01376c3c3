from typing import Annotated, Literal

import typer

from wwbrowser.api.collection import Collection
from wwbrowser.cli import options
from wwbrowser.cli.console import print_stderr, show_progress
from wwbrowser.core.errors import InputError
from wwbrowser.core.tasks import TaskContext


def run_command(
    folder: options.Directory,
    pictures: options.Pictures = None,
    rating: Annotated[int | None, typer.Option(min=0, max=5, help="Stars; 0 for none.")] = None,
    flag: Annotated[Literal["pick", "reject", "none"] | None, typer.Option(help="Pick or reject them.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Add this tag; may be repeated.")] = None,
    untag: Annotated[list[str] | None, typer.Option(help="Remove this tag; may be repeated.")] = None,
    keep: Annotated[bool | None, typer.Option(help="Never trash or move these files.")] = None,
    not_duplicates: Annotated[bool, typer.Option("--not-duplicates", help="Never group them with each other.")] = False,
) -> None:
    """Rate, flag or tag pictures. Their files stay as they are."""
    if not pictures or not (flag or tag or untag or not_duplicates or rating is not None or keep is not None):
        raise InputError("Give one or more pictures, and what to do with them, such as --rating 4")
    with Collection(folder) as collection, show_progress() as on_progress:
        service = collection.service.annotations
        image_ids = [image.image_id for image in collection.service.find_images(pictures, TaskContext(on_progress))]
        if tag or untag:
            print_stderr(service.change_tags(image_ids, tag or (), untag or ()))
        if rating is not None:
            print_stderr(service.set_rating(image_ids, rating))
        if flag:
            print_stderr(service.set_flag(image_ids, flag))
        if keep is not None:
            print_stderr(service.set_keep(image_ids, keep))
        if not_duplicates:
            print_stderr(service.mark_distinct([image_ids]))
