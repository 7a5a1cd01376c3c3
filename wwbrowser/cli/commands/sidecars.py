from wwbrowser.cli import options
from wwbrowser.cli.console import format_path, open_updated_collection, print_stderr
from wwbrowser.cli.result_output import report_refusals
from wwbrowser.core.formatting import format_count


def run_command(folder: options.Directory, pictures: options.Pictures = None) -> None:
    """Write your ratings, rejects and tags to XMP sidecars beside the pictures, or beside all that have any."""
    with open_updated_collection(folder, None) as (collection, on_progress):
        result = collection.write_sidecars(pictures or None, on_progress=on_progress)
    for path in result.written:
        print(format_path(path))
    print_stderr(f"Wrote {format_count(len(result.written), 'sidecar')}.")
    report_refusals(result.refused, "written")
