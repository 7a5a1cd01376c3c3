from wwbrowser.cli import options
from wwbrowser.cli.console import print_stderr
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.services.indexes import forget_index


def run_command(folder: options.Directory) -> None:
    """Delete a folder's index and thumbnails. The pictures stay."""
    forget_index(folder)
    print_stderr(f"Forgot the index of {sanitize_text(folder)}")
