"""A temporary index, which keeps the descriptors of random draws and parameter sweeps out of the user's index."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from wwbrowser.core.config import Config
from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import TaskContext
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.index import Index
from wwbrowser.index.reader import IndexReader
from wwbrowser.indexing.updater import update_index
from wwbrowser.search.context import SearchContext


def list_required_extractors(method_sets: Iterable[WeightedMethods]) -> list[SimilarityMethod]:
    """List one extractor for each descriptor key that `method_sets` require."""
    return list({method.key: method for methods in method_sets for method in methods.required_extractors}.values())


@contextmanager
def open_temporary_index(
    roots: Roots, method_sets: Iterable[WeightedMethods], task: TaskContext
) -> Iterator[SearchContext]:
    """Yield a context with the descriptors of all `method_sets`, extracted in one pass over `roots`."""
    with TemporaryDirectory(prefix="wwbrowser-") as parent, closing(Index(Path(parent, "index.sqlite"))) as index:
        index.images.change_roots(roots)
        update_index(index, roots, list_required_extractors(method_sets), Config(), task)
        yield SearchContext(IndexReader(index, Config()), index.snapshots.load_snapshot())
