"""The public entry point for model downloads, the only way to request network access."""

import os
from contextlib import closing
from pathlib import Path

from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.tasks import ProgressCallback, Stage, TaskContext
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.weighted_methods import MethodSpec, parse_methods
from wwbrowser.indexing.workers.local import LocalWorkers, wait_for_any_future


def download(
    method: MethodSpec, *, source: str | os.PathLike[str] | None = None, on_progress: ProgressCallback | None = None
) -> None:
    """Download and convert the model that `method` requires, unless that is done.

    With `source`, a directory with the publisher's files, nothing is downloaded. `on_progress` receives a `Progress`
    in megabytes, and may raise to stop the download, which the next call resumes.
    """
    for component in parse_methods(method).methods:
        install_model(component, TaskContext(on_progress), None if source is None else resolve_user_path(source))


def install_model(method: SimilarityMethod, task: TaskContext, source: Path | None = None) -> None:
    if not (store := method.model_store) or store.is_converted:
        return
    if not (source or store.user_directory):
        store.download_checkpoint(task)
    # In a worker, since conversion holds the GIL for seconds, and needs a gigabyte.
    with closing(LocalWorkers(1)) as workers:
        task.report_progress(Stage.CONVERTING)
        future = workers.submit(store.convert_checkpoint, source)
        while not wait_for_any_future([future], workers):
            task.report_progress(Stage.CONVERTING)
        try:
            future.result()
        except workers.worker_errors as error:
            raise WWBrowserError(
                f"The process that converts the model {store.spec.repository} crashed. It needs 1.5 GB of memory."
            ) from error
