from wwbrowser.cli.console import print_stderr, show_progress
from wwbrowser.cli.result_output import report_refusals
from wwbrowser.core.tasks import TaskContext
from wwbrowser.services.library import undo_operation


def run_command() -> None:
    """Undo the latest change of ratings, tags or albums, or the latest trash, move or copy."""
    with show_progress() as on_progress:
        result = undo_operation(TaskContext(on_progress))
    if result is None:
        print_stderr("There is nothing to undo.")
        return
    print_stderr(
        f"{'Undone' if result.is_complete else 'Not fully undone; the next undo tries again'}: {result.description}"
    )
    report_refusals(result.refused, "put back")
