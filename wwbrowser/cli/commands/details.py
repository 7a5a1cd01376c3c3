from dataclasses import asdict

from wwbrowser.cli import options
from wwbrowser.cli.console import open_updated_collection
from wwbrowser.export.tables import format_json


def run_command(folder: options.Directory, pictures: options.Pictures = None) -> None:
    """Print pictures' ratings, tags, keywords and camera settings as JSON; without any, the tags and searches."""
    with open_updated_collection(folder, None) as (collection, _):
        details = map(collection.get_details, pictures or ())
        output = [asdict(item) | {"file": item.file._asdict()} for item in details]
        print(format_json(output or {"tags": collection.list_tags(), "searches": collection.list_searches()}))
