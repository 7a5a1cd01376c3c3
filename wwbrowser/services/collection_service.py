"""The use cases on one collection, shared by the window, the commands and the Python API."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from wwbrowser.core.errors import InputError, StaleSnapshotError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import ImageId, Integers, Pixels
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.registry import DEFAULT_METHOD, PALETTE_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.duplicates.detector import find_duplicates
from wwbrowser.duplicates.groups import Duplicates
from wwbrowser.duplicates.scope import UNLIMITED_SCOPE, DuplicateScope
from wwbrowser.explain.baseline import Standing, find_unlike_image, rank_pair
from wwbrowser.explain.comparison import Comparison, compare_images, compare_match
from wwbrowser.explain.heat_map import HeatMap, compute_heat_map
from wwbrowser.imaging.preprocessing import ImageInput
from wwbrowser.index.candidate_set import get_artifact_key
from wwbrowser.index.file_records import FileStat
from wwbrowser.index.snapshot import ImageRecord, IndexSnapshot
from wwbrowser.indexing.sharpness import measure_sharpness
from wwbrowser.layout.cluster_names import name_clusters
from wwbrowser.layout.clusters import Clustering, check_cluster_options, compute_centrality, compute_clustering
from wwbrowser.layout.map import MapLayout, compute_preview_layout, load_layout, update_layout
from wwbrowser.search.context import SearchContext
from wwbrowser.search.listing import list_burst_rows
from wwbrowser.search.palette_search import COARSE_SAMPLES_KEY
from wwbrowser.search.query import Query, TextQuery
from wwbrowser.search.query_image import QueryImage
from wwbrowser.search.query_parsing import find_relative_directory
from wwbrowser.search.ranking import rank_images
from wwbrowser.search.results import Ranking
from wwbrowser.services.annotation_service import AnnotationService
from wwbrowser.services.file_service import FileService
from wwbrowser.services.index_service import IndexService
from wwbrowser.services.label_service import LabelService
from wwbrowser.services.library import UserPath
from wwbrowser.services.requirements import Requirements, get_method_requirements, get_query_requirements


class CollectionService(IndexService):
    """With `update_first`, an operation waits for the index; the window instead updates it in the background."""

    @cached_property
    def annotations(self) -> AnnotationService:
        return AnnotationService(self)

    @cached_property
    def files(self) -> FileService:
        return FileService(self)

    @cached_property
    def labels(self) -> LabelService:
        return LabelService(self, self.files)

    def search_images(
        self, query: Query, top_k: int | None, task: TaskContext, *, update_first: bool = True
    ) -> Ranking:
        def rank_and_save(context: SearchContext) -> Ranking:
            if update_first and query.fold_bursts and not query.is_ranked:
                self.measure_bursts(query, task)
            ranking = rank_images(context, query, top_k, task)
            # No update computes these, since only a palette query uses them.
            context.reader.save_vectors(COARSE_SAMPLES_KEY)
            # A text query needs no graph, with which the embeddings are otherwise stored.
            if (method := query.scoring_methods.text_method) and not ranking.pending_count:
                context.reader.save_vectors(get_artifact_key(method))
            return ranking

        query.check_methods()
        return self.run_operation(rank_and_save, task, get_query_requirements(query) if update_first else None)

    def measure_bursts(self, query: Query, task: TaskContext) -> None:
        """Store the sharpness of the shots of all bursts, by which a listing chooses their covers."""

        def measure_shots(context: SearchContext) -> None:
            images = list(map(context.snapshot.get_record, list_burst_rows(context, query).tolist()))
            measure_sharpness(context.reader.index, images, task)

        self.run_operation(measure_shots)

    def find_images(self, paths: Sequence[UserPath], task: TaskContext) -> list[ImageRecord]:
        """Return the image at each absolute or relative path. The index is updated only if one of them has changed."""
        snapshot = self.load_context().snapshot
        images = [_find_image(snapshot, path) for path in paths]
        if not all(image and _is_unchanged(image) for image in images):
            self.update_index(self.get_duplicate_requirements(), task)
            images = [_find_image(self.context.snapshot, path) for path in paths]
        for path, image in zip(paths, images, strict=True):
            if image is None:
                raise InputError(f"{path} is not a picture of {self.roots}, so nothing was changed")
        return list(filter(None, images))

    def preload_search(self, methods: WeightedMethods) -> None:
        """Load the snapshot, kernels, embeddings and graphs that the first search would otherwise wait for."""

        def preload_methods(_context: SearchContext) -> None:
            candidates = self.refresh_context().get_candidates(methods)
            for method in methods.methods if len(candidates) else ():
                descriptors = candidates.get_descriptors(method, np.zeros(1, int))
                method.compute_scores(descriptors[0], descriptors)
                if candidates.has_complete_graph(method):
                    candidates.get_embeddings(method)

        self.run_operation(preload_methods)

    def load_image(self, source: ImageInput) -> QueryImage:
        return self.run_operation(lambda context: context.load_image(source))

    def read_preview(self, path: Path) -> Pixels:
        """Return a small version of the image at `path`, from the index if it is there."""
        return self.load_image(path).pixels

    def load_indexed_images(self, image_ids: Sequence[int]) -> tuple[QueryImage, ...]:
        """Return those of the images that are still indexed."""
        return self.run_operation(
            lambda context: tuple(
                context.load_indexed_image(i) for i in image_ids if context.snapshot.find_row(i) is not None
            )
        )

    def read_thumbnail(self, image_id: ImageId, max_side: int) -> Pixels | None:
        """Return None if the image is no longer indexed."""

        def read_if_present(context: SearchContext) -> Pixels | None:
            with suppress(StaleSnapshotError):
                return context.reader.read_thumbnail(image_id, max_side)
            return None

        return self.run_operation(read_if_present)

    def explain_result(self, query: Query, image_id: int) -> Comparison | None:
        def compare_if_present(context: SearchContext) -> Comparison | None:
            is_present = context.snapshot.find_row(image_id) is not None
            return compare_match(context, query, context.load_indexed_image(image_id)) if is_present else None

        return self.run_operation(compare_if_present)

    def compare_pair(self, images: tuple[QueryImage, QueryImage], methods: WeightedMethods) -> Comparison:
        return self.run_operation(lambda context: compare_images(images, methods, context.get_descriptor))

    def rank_pair(self, method: SimilarityMethod, score: float) -> Standing | None:
        return self.run_operation(lambda context: rank_pair(context, method, score))

    def find_unlike_image(self, method: SimilarityMethod, image: QueryImage) -> QueryImage | None:
        return self.run_operation(lambda context: find_unlike_image(context, method, image))

    def locate_text(self, query: TextQuery, image_id: int) -> HeatMap | None:
        return next((compute_heat_map(query, image) for image in self.load_indexed_images([image_id])), None)

    def load_layout(self, methods: WeightedMethods, layout_name: str) -> MapLayout | None:
        return self.run_operation(lambda context: load_layout(context, methods, layout_name))

    def compute_preview_layout(self, methods: WeightedMethods, task: TaskContext) -> MapLayout | None:
        return self.run_operation(lambda context: compute_preview_layout(context, methods, task))

    def update_layout(
        self,
        methods: WeightedMethods,
        layout_name: str,
        task: TaskContext,
        on_partial: Callable[[MapLayout], None] | None = None,
        *,
        update_first: bool = True,
    ) -> MapLayout:
        requirements = get_method_requirements(methods)
        return self.run_operation(
            lambda context: update_layout(
                self.build_graphs(context, requirements, task), methods, layout_name, task, on_partial
            ),
            task,
            requirements if update_first else None,
        )

    def find_clusters(
        self,
        methods: WeightedMethods,
        level: str,
        task: TaskContext,
        on_unnamed: Callable[[Clustering], None] = lambda _: None,
        *,
        update_first: bool = True,
    ) -> Clustering:
        def cluster_and_name(context: SearchContext) -> Clustering:
            context = self.build_graphs(context, requirements, task)
            on_unnamed(clustering := compute_clustering(context, methods, level))
            return name_clusters(context, methods, clustering, task)

        check_cluster_options(methods, level)
        requirements = get_method_requirements(methods)
        return self.run_operation(cluster_and_name, task, requirements if update_first else None)

    def has_complete_graphs(self, methods: WeightedMethods) -> bool:
        def check_graphs(context: SearchContext) -> bool:
            candidates = context.get_candidates(methods)
            return len(candidates) > 0 and all(map(candidates.has_complete_graph, methods.methods))

        return self.run_operation(check_graphs)

    def compute_centrality(self, methods: WeightedMethods, image_ids: Integers) -> Integers:
        return self.run_operation(
            lambda context: compute_centrality(context.get_candidates(methods), methods, image_ids)
        )

    def get_duplicate_requirements(self) -> Requirements:
        """New files also get the default method's descriptor, unless the other images lack it."""
        has_default = self.run_operation(lambda _: self.refresh_context().is_fully_described([DEFAULT_METHOD]))
        return Requirements(frozenset([DEFAULT_METHOD if has_default else PALETTE_METHOD]))

    def parse_duplicate_scope(self, directories: Iterable[UserPath], *, only_identical: bool) -> DuplicateScope:
        """`directories` are absolute, or relative to the collection."""
        paths = []
        for directory in [directories] if isinstance(directories, str | os.PathLike) else directories:
            roots = self.load_context().snapshot.roots
            relative_path = find_relative_directory(roots, directory)
            if (
                relative_path.is_absolute()
                or not (path := resolve_user_path(roots / relative_path.as_posix())).is_dir()
            ):
                raise InputError(f"{directory} is not a folder of {roots}")
            paths.append(path)
        return DuplicateScope(tuple(paths), only_identical)

    def find_duplicates(
        self,
        task: TaskContext,
        on_partial: Callable[[Duplicates], None] | None = None,
        *,
        update_first: bool = True,
        scope: DuplicateScope = UNLIMITED_SCOPE,
    ) -> Duplicates:
        requirements = self.get_duplicate_requirements() if update_first else None
        return self.run_operation(
            lambda _: find_duplicates(self.refresh_context(), task, on_partial, scope), task, requirements
        )


def _find_image(snapshot: IndexSnapshot, user_path: UserPath) -> ImageRecord | None:
    """A relative path is tried in the working directory, then in the collection."""
    if not isinstance(user_path, str | os.PathLike):
        raise InputError(f"A picture is given by its path or as a hit, not as {user_path!r:.80}")
    row = snapshot.find_row_by_file(path := user_path if isinstance(user_path, Path) else Path(user_path))
    if row is None and not path.is_absolute():
        row = snapshot.find_row_by_path(path.as_posix())
    return None if row is None else snapshot.get_record(row)


def _is_unchanged(image: ImageRecord) -> bool:
    with suppress(OSError):
        return FileStat.from_stat(image.path.stat())[:2] == (image.file_size, image.mtime_ns)
    return False
