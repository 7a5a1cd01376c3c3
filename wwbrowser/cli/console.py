"""Console output: results go to stdout, progress and diagnostics to stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from wwbrowser.api.collection import Collection
from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.core.tasks import Progress, ProgressCallback, TaskContext
from wwbrowser.descriptors.weighted_methods import MethodSpec, parse_methods
from wwbrowser.services.concurrent_scan import update_with_preloading
from wwbrowser.services.indexes import UpdateReport

_PROGRESS_DELAY_S = 0.7


def print_stderr(text: str) -> None:
    print(text, file=sys.stderr)


def format_path(path: Path) -> str:
    """Return `path` without control characters for a terminal, and unchanged for a pipe."""
    return sanitize_text(path) if sys.stdout.isatty() else str(path)


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that shows, after a delay, a progress bar on a terminal or one line per stage in a log."""
    start_s, previous_stage = time.monotonic(), ""
    progress_bar: Any = None

    def on_progress(progress: Progress) -> None:
        nonlocal progress_bar, previous_stage
        if time.monotonic() - start_s < _PROGRESS_DELAY_S:
            return
        is_new_stage, previous_stage = progress.stage != previous_stage, progress.stage
        if sys.stderr.isatty():
            progress_bar = progress_bar or exit_stack.enter_context(_create_progress_bar())
            if is_new_stage:
                for task_id in progress_bar.task_ids:
                    progress_bar.remove_task(task_id)
                progress_bar.add_task(progress.stage, total=progress.total or None)
            progress_bar.update(progress_bar.task_ids[0], completed=progress.done, total=progress.total or None)
        elif is_new_stage:
            print_stderr(f"{progress.stage}...")

    with ExitStack() as exit_stack:
        yield on_progress


def _create_progress_bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress as ProgressBar

    return ProgressBar(console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def open_updated_collection(directory: Path, method: MethodSpec) -> Iterator[tuple[Collection, ProgressCallback]]:
    """Yield the collection, with its descriptors of `method` up to date, and a progress callback."""
    with Collection(directory) as collection, show_progress() as on_progress:
        report = update_with_preloading(collection.service, parse_methods(method), TaskContext(on_progress))
        report_offline_paths(report)
        if report.skipped:
            print_stderr(f"{format_count(len(report.skipped), 'file')} skipped; `wwbrowser index` lists the reasons.")
        yield collection, on_progress


def report_offline_paths(report: UpdateReport) -> None:
    for path in report.offline:
        print_stderr(f"{sanitize_text(path)} is offline; its pictures stay in the index.")


def check_confirmable(option: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise InputError(f"{option} asks first, which needs a terminal; add --yes to go ahead without")


def ask_confirmation(question: str) -> bool:
    print(f"{sanitize_text(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
