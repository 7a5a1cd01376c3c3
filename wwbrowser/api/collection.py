"""The public `Collection`. It translates the public arguments, and delegates to `CollectionService`."""

import os
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Literal, Self, Unpack

from wwbrowser.api.organizing import OrganizingMethods
from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.errors import InputError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.tasks import ProgressCallback, TaskContext
from wwbrowser.descriptors.weighted_methods import MethodSpec, WeightedMethods, parse_methods
from wwbrowser.duplicates.groups import DuplicateGroup, parse_match_kind
from wwbrowser.fileops.operation import MoveResult
from wwbrowser.imaging.preprocessing import ImageInput
from wwbrowser.indexing.updater import UpdateReport
from wwbrowser.layout.clusters import DEFAULT_LEVEL, Cluster
from wwbrowser.layout.map import MapLayout
from wwbrowser.search.filters import DirectoryFilter
from wwbrowser.search.metadata_filters import AlbumFilter
from wwbrowser.search.palettes import Colours
from wwbrowser.search.query import ListQuery, OutlierQuery, Query
from wwbrowser.search.query_parsing import (
    FilterOptions,
    ImageInputs,
    build_search_query,
    parse_filter_options,
    select_search_methods,
)
from wwbrowser.search.results import Hits
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.library import CollectionSource, UserPath
from wwbrowser.services.requirements import get_method_requirements


class Collection(OrganizingMethods):
    """One directory tree of images, or several as one. Nothing is written there unless a method says so.

    The index is stored under `$WWBROWSER_HOME`, or else in the user's data directory. `method` takes a name with
    optional settings (`"blocks:count=20"`) or weighted methods (`{"colour": 2, "texture": 1}`); its descriptors are
    extracted on first use. `on_progress` receives a `Progress`, and may raise to cancel the operation.

    >>> with Collection("Pictures") as collection:
    ...     report = collection.update()
    ...     [hit.path.name for hit in collection.search("beach.jpg", top=1)]
    ['beach small.jpg']
    """

    def __init__(self, folder: CollectionSource) -> None:
        self.service = CollectionService(folder)
        self.folder = self.service.roots.single_directory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self.service.count_images()

    @property
    def folders(self) -> list[Path]:
        return list(self.service.load_context().snapshot.roots.directories)

    @property
    def notice(self) -> str | None:
        """The message that a corrupt index was replaced, which is also logged as a warning."""
        return self.service.notice

    def close(self) -> None:
        self.service.close()

    def update(
        self,
        method: MethodSpec = None,
        *,
        scheduler: str | None = None,
        neighbours: bool = True,
        on_progress: ProgressCallback | None = None,
    ) -> UpdateReport:
        """Index the files that are new or changed, and remove the deleted ones from the index.

        With `scheduler`, the address of a Dask scheduler, the files are read by its workers. With
        `neighbours=False`, the k-NN graph is deferred to the first search or map that needs it.
        """
        requirements = get_method_requirements(parse_methods(method), with_graphs=neighbours)
        return self.service.update_index(requirements, TaskContext(on_progress), scheduler)

    def search(
        self,
        query: ImageInput | None = None,
        top: int | None = 20,
        *,
        text: str | None = None,
        weak: bool = False,
        method: MethodSpec = None,
        exact: bool = False,
        region: Iterable[float] | None = None,
        more: ImageInputs = (),
        less: ImageInputs = (),
        colours: Colours | None = None,
        significance: float | None = None,
        sort: str | None = None,
        save_as: str | None = None,
        on_progress: ProgressCallback | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Hits:
        """Return the `top` images most similar to `query` (all, if None), best first, without the examples' own files.

        `query` is a path, inside the directory or not, or an array (height, width, 3). `region` is (left, top, right,
        bottom) in 0..1, and searches for images that contain that part of it. `more` and `less` are positive and
        negative examples. `colours`, such as `"#c0392b:2 #f5deb3"`, replaces `query`. `text` finds the images that
        show it or are named by it, by the method `semantic`; `query`, the examples and `colours` then reorder those,
        and `weak` appends the images that do not fit. With none of these, the images that pass the filters are
        listed by `sort`: "name", "date", "newest" or "rating". The filters are the keys of `FilterOptions`.
        `save_as` stores the query under that name, for `run_search`.
        """
        methods = select_search_methods(method, has_text=text is not None, has_palette=colours is not None)
        options = replace(
            self._parse_options(methods, filters), significance=significance, exact=exact, sort_order=sort
        )
        search_query = build_search_query(
            options, self.service.load_image, query, region, more, less, colours, text, include_weak=weak
        )
        hits = self._find_hits(search_query, top, on_progress)
        if save_as is not None:
            self.service.annotations.save_search(save_as, search_query)
        return hits

    def run_search(self, name: str, top: int | None = 20, *, on_progress: ProgressCallback | None = None) -> Hits:
        """Return the present results of a saved search."""
        self._load_current_context()
        return self._find_hits(self.service.annotations.load_search(name), top, on_progress)

    def unusual(
        self,
        top: int | None = 20,
        *,
        within: Literal["collection", "subfolder"] = "collection",
        method: MethodSpec = None,
        on_progress: ProgressCallback | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Hits:
        """Return the `top` outliers within the collection or their directory, lowest score first.

        The filters are those of `search`.
        """
        options = self._parse_options(parse_methods(method), filters)
        return self._find_hits(OutlierQuery(**vars(options), within=within), top, on_progress)

    def map(
        self, method: MethodSpec = None, layout: str = "kruskal", *, on_progress: ProgressCallback | None = None
    ) -> MapLayout:
        """Return a two-dimensional layout of all images, in which similar images are close together."""
        return self.service.update_layout(parse_methods(method), layout, TaskContext(on_progress))

    def find_clusters(
        self, method: MethodSpec = None, *, level: str = DEFAULT_LEVEL, on_progress: ProgressCallback | None = None
    ) -> list[Cluster]:
        """Return groups of similar images, the largest first. Every image is in one; `semantic` also names them.

        Each "fine" cluster lies within a "medium" one, and each of those within a "coarse" one.
        """
        return self.service.find_clusters(parse_methods(method), level, TaskContext(on_progress)).create_clusters()

    def duplicates(
        self, *, across: Iterable[UserPath] = (), identical: bool = False, on_progress: ProgressCallback | None = None
    ) -> list[DuplicateGroup]:
        """Return the groups of duplicates, each a list of paths with the file to retain first.

        A group's `matches` classifies each other path as "identical", a "copy" or only "similar".
        Its `removable` lists the paths that can be deleted without loss. With `across`, two or more folders, only
        groups that span them are returned, and the files of the earliest stay. `identical` compares only bytes.
        """
        scope = self.service.parse_duplicate_scope(across, only_identical=identical)
        return list(map(DuplicateGroup, self.service.find_duplicates(TaskContext(on_progress), scope=scope).groups))

    def trash(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        match: str = "copy",
        move_to: UserPath | None = None,
        on_progress: ProgressCallback | None = None,
    ) -> MoveResult:
        """Move duplicates to the system trash or below `move_to`. Paths are absolute, or relative to the collection.

        Each file is verified against the remaining files of its group, and refused unless it is identical to one or a
        copy of one. `match="similar"` accepts any file of a group, and `match="identical"` rejects copies.
        """
        if isinstance(paths, str | os.PathLike):
            raise InputError(f"paths must be a list, not the single path {paths!r}")
        absolute_paths = list(map(self._resolve_in_collection, paths))
        directory = None if move_to is None else resolve_user_path(move_to).resolve()
        return self.service.files.remove_duplicate_paths(
            absolute_paths, parse_match_kind(match), TaskContext(on_progress), directory
        )

    def _parse_options(self, methods: WeightedMethods, options: FilterOptions) -> ListQuery:
        filters = parse_filter_options(self.service.load_context().snapshot.roots, options)
        return ListQuery(methods=methods, filters=filters, fold_bursts=bool(options.get("fold_bursts")))

    def _find_hits(self, query: Query, top: int | None, on_progress: ProgressCallback | None) -> Hits:
        if top is not None and (not isinstance(top, Integral) or top < 0):
            raise InputError(f"top must be a whole number of zero or more, or None for all, not {top!r}")
        ranking = self.service.search_images(query, top, TaskContext(on_progress))
        for image in query.all_examples:
            if image.path and not image.path.exists():
                # It was loaded before the update. This raises unless the file is merely offline.
                self.service.load_image(image.path)
        if album_filter := query.find_filter(AlbumFilter):
            self.service.annotations.find_name(Kind.ALBUM, album_filter.name)
        directory_filter = query.find_filter(DirectoryFilter)
        if directory_filter and not directory_filter.compute_mask(self.service.context, None).any():
            raise InputError(f"The collection has no pictures in a subfolder {directory_filter.directory!r}")
        return ranking.create_hits(slice(top))
