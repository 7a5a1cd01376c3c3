"""What the map shows: the arrangement of the current layout, its colouring, and the selection that is made on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

import numpy as np
from psygnal import Signal

from wwbrowser.core.tasks import Progress, Stage, TaskContext
from wwbrowser.core.typing import Integers
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.layout import groupings
from wwbrowser.layout.arrangement import Arrangement, MapStyle, arrange_layout
from wwbrowser.layout.clusters import DEFAULT_LEVEL, LEVELS, Clustering
from wwbrowser.layout.groupings import Grouping
from wwbrowser.layout.map import MapLayout
from wwbrowser.layout.regions import Region, compute_regions
from wwbrowser.search.filters import SelectionFilter
from wwbrowser.services.collection_service import CollectionService


class Colouring(StrEnum):
    CLUSTER = "Cluster"
    DIRECTORY = "Subfolder"
    COLOUR = "Picture colour"
    TAG = "Tag"
    DATE = "Date"
    LIKENESS = "Likeness to the query"


@dataclass(frozen=True, eq=False)
class MapContent:
    """A point is a row of the layout's images."""

    arrangement: Arrangement
    grouping: Grouping
    regions: list[Region]
    note: str = ""
    """Why the grouping is not the requested one, or what is missing from it."""

    @property
    def export_layout(self) -> MapLayout:
        layout_map = replace(self.arrangement.layout_map, grouping=self.grouping)
        return layout_map.snap_to_grid() if self.arrangement.style is MapStyle.MOSAIC else layout_map


class MapModel:
    changed = Signal()
    progressed = Signal(object)

    def __init__(
        self, service: CollectionService, tasks: TaskGroup, scheduler: IndexScheduler, search: SearchController
    ) -> None:
        self.content: MapContent | None = None
        self.style, self.colouring = MapStyle.PICTURES, Colouring.CLUSTER
        self.cluster_level, self.directory_depth = DEFAULT_LEVEL, 1
        self._service, self._scheduler, self._search = service, scheduler, search
        self._runner = tasks.create_runner(None, self._report_naming)
        self._arrangements: dict[MapStyle, Arrangement] = {}
        self._grouping_source: object = None
        scheduler.layout_changed.connect(self.update_content)
        search.results_changed.connect(self._on_results_changed)

    def update_content(self) -> None:
        """Rebuild `content` in the background, after a change to the layout or to one of the options."""
        layout_map, style, methods = self._scheduler.layout_map, self.style, self._scheduler.methods
        if layout_map is None or not len(layout_map.xy):
            self._runner.cancel()
            self._set_content(None)
            return
        previous, compute_grouping = self.content, self._prepare_grouping(layout_map)
        self._grouping_source = self._get_grouping_source()

        def build_content(task: TaskContext) -> MapContent:
            def create_content(grouping: Grouping, note: str = "") -> MapContent:
                regions = compute_regions(arrangement.xy, grouping.group_indices) if grouping.is_regional else []
                return MapContent(arrangement, grouping, regions, note)

            def publish_grouping(grouping: Grouping) -> None:
                self._runner.post_if_current(task, partial(self._set_content, create_content(grouping)))

            cached = self._arrangements.get(style)
            if cached and np.array_equal(cached.layout_map.xy, layout_map.xy):
                arrangement = replace(cached, layout_map=layout_map)
            else:
                centrality = self._service.compute_centrality(methods, layout_map.images.image_ids)
                arrangement = self._arrangements[style] = arrange_layout(layout_map, style, centrality)
            if previous is None:
                publish_grouping(Grouping(len(layout_map.xy), [], own_colours=layout_map.images.mean_colours))
            return create_content(*compute_grouping(task, publish_grouping))

        self._runner.submit(build_content, self._set_content)

    def find_selected_points(self) -> Integers | None:
        selection_filter = self._search.query.find_filter(SelectionFilter)
        if not (selection_filter and self.content):
            return None
        return np.flatnonzero(selection_filter.match_rows(self.content.arrangement.images))

    def select_points(self, points: Integers, *, is_added: bool = False) -> None:
        """Restrict the results to `points`. With `is_added`, add them, or remove them if all are selected already."""
        if not self.content:
            return
        if is_added and (selected := self.find_selected_points()) is not None:
            is_selected = np.zeros(len(self.content.arrangement.xy), bool)
            is_selected[selected] = True
            is_selected[points] = not is_selected[points].all()
            points = np.flatnonzero(is_selected)
        asset_ids = frozenset(self.content.arrangement.images.asset_ids[points].tolist())
        query = replace(self._search.query, scope=None)
        self._search.submit_query(query.replace_selection(SelectionFilter(asset_ids) if asset_ids else None))

    def _prepare_grouping(
        self, layout_map: MapLayout
    ) -> Callable[[TaskContext, Callable[[Grouping], None]], tuple[Grouping, str]]:
        """Return a function of the present options, for the background thread. It may publish interim groupings."""
        images, service, methods, ranking = (
            layout_map.images,
            self._service,
            self._scheduler.methods,
            self._search.ranking,
        )
        colouring, level, depth = self.colouring, self.cluster_level, self.directory_depth

        def compute_grouping(task: TaskContext, publish: Callable[[Grouping], None]) -> tuple[Grouping, str]:
            def publish_unnamed(clustering: Clustering) -> None:
                # The first naming with a user's own model takes a minute.
                if methods.text_method and self.content and not self.content.grouping.groups:
                    publish(groupings.group_by_cluster(images, clustering))

            match colouring:
                case Colouring.CLUSTER if not methods.has_embeddings:
                    return groupings.group_by_directory(images), "By subfolder, since this method has no clusters."
                case Colouring.CLUSTER if not service.has_complete_graphs(methods):
                    return groupings.group_by_colour(images), "By colour, until all pictures have been compared."
                case Colouring.CLUSTER:
                    clustering = service.find_clusters(methods, level, task, publish_unnamed, update_first=False)
                    parts = (
                        service.find_clusters(methods, DEFAULT_LEVEL, task, update_first=False)
                        if level == LEVELS[0]
                        else None
                    )
                    return groupings.group_by_cluster(images, clustering, parts), ""
                case Colouring.DIRECTORY:
                    return groupings.group_by_directory(images, depth), ""
                case Colouring.TAG:
                    return groupings.group_by_tag(images, ranking.annotations), ""
                case Colouring.DATE:
                    return groupings.group_by_date(images), ""
                case Colouring.LIKENESS if not ranking.query.is_ranked:
                    return groupings.group_by_colour(images), "By colour, until you search for something."
                case Colouring.LIKENESS:
                    query = ranking.query.replace_selection(None)
                    example_ids = [image.image_id for image in query.positive_examples if image.image_id]
                    results = service.search_images(query, groupings.MAX_GROUPED_RANK, task, update_first=False)
                    return groupings.group_by_rank(images, results.image_ids, example_ids), ""
                case Colouring.COLOUR:
                    return groupings.group_by_colour(images), ""

        return compute_grouping

    def _get_grouping_source(self) -> object:
        """Return the part of the search results on which the grouping depends."""
        ranking = self._search.ranking
        if self.colouring is Colouring.LIKENESS:
            return ranking.query.replace_selection(None)
        return ranking.annotations.user_data.revision if self.colouring is Colouring.TAG else None

    def _on_results_changed(self) -> None:
        if self._get_grouping_source() != self._grouping_source:
            self.update_content()

    def _report_naming(self, progress: Progress | None) -> None:
        self.progressed.emit(progress if progress and progress.stage is Stage.NAMING else None)

    def _set_content(self, content: MapContent | None) -> None:
        self.content = content
        self.changed.emit()
