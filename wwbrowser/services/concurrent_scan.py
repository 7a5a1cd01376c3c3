"""The update that precedes a command's work."""

import sys

from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import SILENT_TASK, TaskContext
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.file_records import DirectoryStates
from wwbrowser.indexing.scanner import ScanResult, scan_roots
from wwbrowser.indexing.updater import UpdateReport, read_known_states
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.requirements import get_method_requirements


def update_with_preloading(service: CollectionService, methods: WeightedMethods, task: TaskContext) -> UpdateReport:
    """Update the descriptors of `methods`. It may fork, so only a single-threaded program may call it.

    Scanning a large directory takes as long as preloading a search, so a child process scans meanwhile.
    """
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    requirements = get_method_requirements(methods, with_graphs=False)
    if service.roots.is_library:
        # This gives the roots the names under which the index has them.
        service.load_context()
    known_states = service.run_operation(
        lambda context: read_known_states(context.reader.index, requirements.extractors)
    )
    if sum(state.file_count for state in known_states.values()) >= service.config.min_concurrent_scan_count:
        with ProcessPoolExecutor(1, get_context("fork" if sys.platform == "linux" else "spawn")) as executor:
            future = executor.submit(_scan_silently, service.roots, known_states)
            service.preload_search(methods)
            if report := service.run_operation(lambda _: service.accept_scan(future.result(), requirements)):
                return report
    return service.update_index(requirements, task)


def _scan_silently(roots: Roots, known_states: DirectoryStates) -> ScanResult:
    return scan_roots(roots, SILENT_TASK, known_states)
