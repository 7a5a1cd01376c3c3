"""The current query, its history and its results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from psygnal import Signal

from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.tasks import Progress, TaskContext
from wwbrowser.core.typing import AssetId, Box, Integers
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.gui.models.history import HistoryEntry, NavigationHistory
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.imaging.preprocessing import ImageInput
from wwbrowser.search.filters import Filter, SelectionFilter
from wwbrowser.search.metadata_filters import AlbumFilter, WordsFilter
from wwbrowser.search.palettes import Palette
from wwbrowser.search.query import (
    ImageQuery,
    ListQuery,
    OutlierQuery,
    OutlierScope,
    PaletteQuery,
    Query,
    SimilarityQuery,
    TextQuery,
)
from wwbrowser.search.query_image import QueryImage
from wwbrowser.search.results import Ranking, create_empty_ranking
from wwbrowser.services.collection_service import CollectionService

_TOP_K_GROWTH = 5
_MAX_FEEDBACK_IMAGES = 40
_ENTRY_FILTER_TYPES = SelectionFilter, WordsFilter
"""The filters that belong to one history entry."""


class SearchController:
    query_changed = Signal()
    """`query` is different, and its search has started."""
    history_pushed = Signal()
    results_changed = Signal(bool)
    """`ranking` is different. The argument is True for a new query, and False for a refresh of the same one."""
    progressed = Signal(object)

    def __init__(
        self,
        service: CollectionService,
        tasks: TaskGroup,
        selection: Selection,
        methods: WeightedMethods,
        prefetch_thumbnails: Callable[[Integers], object],
    ) -> None:
        """`prefetch_thumbnails` receives the result ids on the search thread, before they are shown."""
        self._service, self._selection, self._prefetch_thumbnails = service, selection, prefetch_thumbnails
        self.ranking = create_empty_ranking(ListQuery(methods=methods), service.roots)
        self.history = NavigationHistory(self.ranking.query)
        self._needs_refresh = False
        self._pending_feedback: list[tuple[list[int], bool]] = []
        self._image_runner, self._search_runner = tasks.create_runner(), tasks.create_runner(None, self._on_progress)
        self._burst_runner = tasks.create_runner(
            None, lambda progress: self.progressed.emit(progress) if progress else None
        )
        self._fallback_index: int | None = None
        self._measured_key: object = None
        selection.changed_by_user.connect(self._record_selection)

    @property
    def query(self) -> Query:
        return self.history.current.query

    @property
    def is_busy(self) -> bool:
        return self._image_runner.is_busy or self._search_runner.is_busy

    @property
    def can_refine(self) -> bool:
        return isinstance(self.query, SimilarityQuery)

    @property
    def has_own_selection(self) -> bool:
        """Whether the user has selected a result, so that the selection no longer follows the best match."""
        return self.history.current.selected_asset_id is not None

    def select_best_match(self, preferred_id: int | None) -> None:
        """Select `preferred_id` if it is a result, or else the first, which the selection then follows."""
        if self.ranking.find_index(preferred_id):
            self._selection.select_images(preferred_id)
        else:
            self.history.current.selected_asset_id = None
            self._selection.select_images(next(map(int, self.ranking.image_ids), None), by_user=False)

    def list_selected_paths(self) -> list[str]:
        """Return strings, since creating 100,000 `Path` objects would stall the window."""
        snapshot = self.ranking.snapshot
        rows = snapshot.find_rows(np.array(self._selection.image_ids, np.int64)).tolist()
        return snapshot.roots.list_absolute_paths(snapshot.paths[row] for row in rows if row >= 0)

    def load_image(self, image_id: int | None, on_loaded: Callable[[QueryImage], object]) -> None:
        """Load an indexed image in the background. `on_loaded` is not called if it is gone."""
        if image_id is not None:
            self._image_runner.submit(
                lambda _: self._service.load_indexed_images([image_id]), lambda images: images and on_loaded(*images)
            )

    def search_by_image(self, image_id: int | None, region: Box | None = None) -> None:
        self.load_image(image_id, lambda image: self._start_image_query(image, region))

    def search_by_input(self, source: ImageInput) -> None:
        self._image_runner.submit(lambda _: self._service.load_image(source), self._start_image_query)

    def search_by_palette(self, palette: Palette) -> None:
        """Search by colours, within the matches of the current words if there are any."""
        if isinstance(query := self.query, TextQuery):
            self.submit_query(replace(query, palette=palette))
        else:
            self._start_query(PaletteQuery(methods=query.methods, palette=palette))

    def search_by_text(self, text: str, *, is_continued: bool = False) -> None:
        """Search by words, and keep the current palette and feedback. `is_continued` adds no history entry."""
        query, text = self.query, text.strip()
        if not isinstance(query, TextQuery):
            if isinstance(query, PaletteQuery) and text:
                self.submit_query(TextQuery(**vars(query), text=text))
            elif text:
                self._start_query(TextQuery(methods=query.methods, text=text))
        elif not text:
            self.list_images()
        elif text != query.text:
            (self.adjust_query if is_continued else self.submit_query)(replace(query, text=text, include_weak=False))

    def list_outliers(self, within: OutlierScope) -> None:
        self._start_query(OutlierQuery(methods=self.query.methods, within=within))

    def list_images(self, scope: Filter | None = None) -> None:
        """List the whole collection, or a directory, an album or a tag. An album opens in its own order."""
        query = self._copy_options(ListQuery(methods=self.query.methods))
        is_album = isinstance(scope, AlbumFilter)
        self.submit_query(replace(query, scope=scope, sort_order=None if is_album else query.sort_order))

    def search_like_album(self, name: str) -> None:
        def load_members(_task: TaskContext) -> tuple[QueryImage, ...]:
            context = self._service.load_context()
            image_ids = context.snapshot.image_ids[context.annotations.list_album_rows(name)]
            # Each example costs a search, so a large album is sampled evenly.
            step = -(-len(image_ids) // _MAX_FEEDBACK_IMAGES) or 1
            return self._service.load_indexed_images(image_ids[::step].tolist())

        def start_query(images: tuple[QueryImage, ...]) -> None:
            if images:
                self._start_query(ImageQuery(methods=self.query.methods, image=images[0], more=images[1:]))

        self._image_runner.submit(load_members, start_query)

    def run_saved_search(self, name: str) -> None:
        def load_query(_task: TaskContext) -> Query:
            query = self._service.annotations.load_search(name)
            for method in query.scoring_methods.methods:
                method.check_dependencies()
            return query

        self._image_runner.submit(load_query, self.submit_query)

    def restore_entry(self, query_text: str, selected_path: str, scroll_offset: int) -> None:
        """Return to a stored query, unless it can no longer run or the user is quicker."""

        def load_entry(_task: TaskContext) -> HistoryEntry | None:
            with suppress(WWBrowserError):
                query = replace(self._service.annotations.decode_query(query_text), methods=methods)
                if not any(method.find_missing_dependency() for method in query.scoring_methods.methods):
                    snapshot = self._service.context.snapshot
                    row = snapshot.find_row_by_path(selected_path)
                    return HistoryEntry(
                        query, None if row is None else snapshot.get_record(row).asset_id, scroll_offset
                    )
            return None

        def show_entry(entry: HistoryEntry | None) -> None:
            if entry and self.history.current is first_entry:
                (self.history.push_entry if entry.query.is_ranked else self.history.replace_entry)(entry)
                self._start_search()

        first_entry, methods = self.history.current, self.query.methods
        self._image_runner.submit(load_entry, show_entry)

    def toggle_burst(self) -> None:
        """Show all shots of the selected image's burst, or fold them again. The first use folds all bursts."""
        query, ranking, entry = self.query, self.ranking, self.history.current
        if query.is_ranked or (index := ranking.find_index(self._selection.current_id)) is None:
            return
        is_open = ranking.burst_ranks is not None and ranking.burst_ranks[index] > 0
        asset_id = None if is_open else ranking.images.get_record(index).asset_id
        entry.query = replace(query, fold_bursts=True, open_burst=asset_id)
        self._fallback_index = index - (
            int(ranking.burst_ranks[index]) - 1 if ranking.burst_ranks is not None and is_open else 0
        )
        self._start_search()

    def add_feedback(self, *, is_positive: bool) -> None:
        """Add the selected images to the query as positive or negative examples."""

        def apply_feedback(loaded: list[tuple[tuple[QueryImage, ...], bool]]) -> None:
            query = self.query
            for images, are_positive in loaded:
                if isinstance(query, SimilarityQuery):
                    more, less = (
                        tuple(image for image in old if image not in images) for old in (query.more, query.less)
                    )
                    query = replace(query, more=more + images * are_positive, less=less + images * (not are_positive))
            self.submit_query(query)

        # A request that supersedes a running one takes over its images.
        earlier = self._pending_feedback if self._image_runner.is_busy else []
        pending = self._pending_feedback = [*earlier, (self._selection.image_ids[:_MAX_FEEDBACK_IMAGES], is_positive)]
        load = self._service.load_indexed_images
        self._image_runner.submit(lambda _: [(load(image_ids), sign) for image_ids, sign in pending], apply_feedback)

    def load_more_results(self) -> None:
        """Extend a shortlisted ranking by a constant factor; scoring all of a large collection takes seconds."""
        if self.ranking.remaining_count and self.ranking.query is self.query and not self._search_runner.is_busy:
            self.history.current.top_k *= _TOP_K_GROWTH
            self._start_search()

    def submit_query(self, query: Query) -> None:
        """Search by `query`, as a new history entry."""
        self._image_runner.cancel()
        self._pending_feedback = []
        if query != self.query:
            # Returning to the listing selects the image that was the query.
            is_returning = isinstance(self.query, ImageQuery) and not query.is_ranked
            image_id = self.query.positive_examples[0].image_id if is_returning else None
            self._fallback_index = None
            self.history.push_entry(HistoryEntry(query, self._find_asset_id(image_id)))
            self.history_pushed.emit()
            self._start_search()

    def adjust_query(self, query: Query) -> None:
        """Search by `query`, in place of the current history entry."""
        if query != self.query:
            self._fallback_index = None
            self.history.replace_entry(HistoryEntry(query))
            self._start_search()

    def navigate_history(self, step_count: int) -> None:
        """Move through the history. The method and the filters stay as they are, but for the entry's own."""
        if self.history.can_move(step_count):
            options = self.query
            self.history.move_by(step_count)
            query = self.query
            own_options = replace(
                query.copy_options(options), scope=query.scope, sort_order=query.sort_order, open_burst=None
            )
            own_filters = [item for item in query.filters if isinstance(item, _ENTRY_FILTER_TYPES)]
            shared_filters = [item for item in options.filters if not isinstance(item, _ENTRY_FILTER_TYPES)]
            self.history.current.query = replace(own_options, filters=(*shared_filters, *own_filters))
            self._start_search()

    def refresh_results(self) -> None:
        """Repeat the search on the newer index, after a running one has finished: restarts could starve it."""
        self._needs_refresh = True
        if not self._search_runner.is_busy:
            self._start_search()

    def refresh_after_edit(self) -> None:
        """Refresh the results. If the selected image has left them, its successor is selected."""
        self._fallback_index = self.ranking.find_index(self._selection.current_id)
        self.refresh_results()

    def _start_image_query(self, image: QueryImage, region: Box | None = None) -> None:
        """A name filter served to find `image`, and ends here."""
        query = self._copy_options(ImageQuery(methods=self.query.methods, image=image).replace_region(region))
        filters = tuple(item for item in query.filters if not isinstance(item, _ENTRY_FILTER_TYPES))
        self.submit_query(replace(query, filters=filters))

    def _start_query(self, query: Query) -> None:
        self.submit_query(self._copy_options(query))

    def _copy_options(self, query: Query) -> Query:
        return replace(query.copy_options(self.query), scope=None, open_burst=None).replace_selection(None)

    def _start_search(self) -> None:
        query, entry = self.query, self.history.current
        # The method button and the filter bar follow the query, and so show these substitutions.
        if query.needs_embeddings and not query.methods.has_embeddings:
            query = replace(query, methods=parse_methods(None))
        if query.significance and (isinstance(query, TextQuery) or not query.scoring_methods.has_ww_statistic):
            query = replace(query, significance=None)
        entry.query, self._needs_refresh = query, False
        top_k, is_at_top = entry.top_k, not entry.scroll_offset

        def search_and_prefetch(task: TaskContext) -> Ranking:
            ranking = self._service.search_images(query, top_k, task, update_first=False)
            # This also builds `ranking.images` off the main thread.
            self._prefetch_thumbnails(ranking.image_ids[: None if is_at_top else 0])
            return ranking

        self._search_runner.submit(search_and_prefetch, self._set_ranking)
        self.query_changed.emit()

    def _set_ranking(self, ranking: Ranking) -> None:
        is_new, self.ranking = ranking.query is not self.ranking.query, ranking
        # By asset id, so that an edited file stays selected.
        selected_ids = ranking.image_ids[ranking.images.asset_ids == (self.history.current.selected_asset_id or 0)]
        if not len(selected_ids) and self._fallback_index is not None and len(ranking):
            index = min(self._fallback_index, len(ranking) - 1)
            selected_ids = ranking.image_ids[index : index + 1]
            self.history.current.selected_asset_id = ranking.images.get_record(index).asset_id
        if not self._needs_refresh:
            self._fallback_index = None
        self._measure_bursts(ranking)
        current_id = next(
            map(int, selected_ids if len(selected_ids) or not ranking.query.is_ranked else ranking.image_ids), None
        )
        image_ids = None if is_new or current_id != self._selection.current_id else self._selection.image_ids
        # Views must see the new ranking and the new selection together.
        with self._selection.changed.paused():
            self._selection.select_images(current_id, image_ids, by_user=False)
            self.results_changed.emit(is_new)

    def _measure_bursts(self, ranking: Ranking) -> None:
        """Find the sharpest shots behind the listing, which is then repeated with them as covers."""
        query, context = ranking.query, self._service.context
        key = context.snapshot.image_ids.max(initial=0), context.graph_version
        if query.fold_bursts and not query.is_ranked and key != self._measured_key:
            self._measured_key = key
            self._burst_runner.submit(
                lambda task: self._service.measure_bursts(query, task), lambda _: self.refresh_after_edit()
            )

    def _on_progress(self, progress: Progress | None) -> None:
        if progress:
            self.progressed.emit(progress)
        elif self._needs_refresh:
            self._start_search()

    def _record_selection(self) -> None:
        self.history.current.selected_asset_id = self._find_asset_id(self._selection.current_id)

    def _find_asset_id(self, image_id: int | None) -> AssetId | None:
        return image.asset_id if (image := self.ranking.snapshot.find_record(image_id)) else None
