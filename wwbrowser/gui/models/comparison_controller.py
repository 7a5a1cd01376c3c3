"""The pairs that are explained: the one that follows the selection, a pinned one, and an unlike one for contrast."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from psygnal import Signal

from wwbrowser.core.tasks import TaskContext
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.registry import DEFAULT_METHOD, get_method
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.explain.comparison import Comparison
from wwbrowser.explain.diagrams import UNFOLDED
from wwbrowser.explain.heat_map import HeatMap
from wwbrowser.explain.report import PairReport, create_report
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.numerics.library_loading import load_libraries
from wwbrowser.search.query import Query, RegionQuery, TextQuery
from wwbrowser.services.collection_service import CollectionService

# The comparison competes for the GIL, so it waits for the grid to paint.
_DELAY_S = 0.015
_MAX_UNEXPLAINED_SCORE_GAP = 10
_FIGURE_1_OPTIONS: dict[str, Any] = {
    "method": get_method("pixels:count=15"),
    "layout_name": "RG",
    "rebuild": True,
    "shows_unlike": True,
}


@dataclass(frozen=True)
class PairOptions:
    method: SimilarityMethod | None = None
    """The method for the shown pairs alone; None for that of the search."""
    component_title: str = ""
    """Which of several weighted methods to explain."""
    layout_name: str = ""
    """A plane or `UNFOLDED`."""
    rebuild: bool = False
    pinned: Comparison | None = None
    shows_unlike: bool = False

    def drop_teaching(self) -> PairOptions:
        """Return only the options that leave the pair and its test as the search has them."""
        return PairOptions(component_title=self.component_title, layout_name=self.layout_name)


class _Subject(NamedTuple):
    """What the selection asks to have explained."""

    query: Query
    image_ids: tuple[int, ...]
    """A result, or two images that are compared with each other."""
    label: str | None
    note: str


class ComparisonController:
    changed = Signal()

    def __init__(
        self,
        service: CollectionService,
        tasks: TaskGroup,
        search: SearchController,
        selection: Selection,
        preload_view: Callable[[], object],
    ) -> None:
        """`preload_view` runs on the background thread before each comparison."""
        self.comparison: Comparison | None = None
        """The selection's pair, under the methods of the search."""
        self.heat_map: HeatMap | None = None
        self.reports: tuple[PairReport, ...] = ()
        self.options = PairOptions()
        self._service, self._search, self._selection = service, search, selection
        self._runner, self._preload_view = tasks.create_runner(), preload_view
        self._subject: _Subject | None = None
        self._is_comparison_current = self._is_teaching = False
        selection.changed.connect(self._follow_selection)

    def change_options(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self._submit_request()

    def set_teaching(self, is_teaching: bool) -> None:
        self._is_teaching = is_teaching
        if self.options != self.options.drop_teaching():
            self._submit_request()

    @property
    def compares_selected_pair(self) -> bool:
        return self._subject is not None and len(self._subject.image_ids) == 2

    @property
    def has_figure_1_options(self) -> bool:
        return replace(self.options, **_FIGURE_1_OPTIONS) == self.options

    def set_figure_1_options(self, is_enabled: bool) -> None:
        self.change_options(
            **(_FIGURE_1_OPTIONS if is_enabled else {"method": None, "rebuild": False, "shows_unlike": False})
        )

    def _follow_selection(self) -> None:
        ranking, selection = self._search.ranking, self._selection
        image_ids: tuple[int, ...] = tuple(selection.image_ids)
        label, note = None, ""
        if len(image_ids) != 2:
            # A listing without a selection shows its first image as an example.
            image_ids = (selection.current_id,) if selection.current_id else tuple(ranking.image_ids[:1].tolist())
            # The label is the ranking's, so that it agrees with the grid cell.
            if (position := ranking.find_index(selection.current_id)) is not None and ranking.query.is_ranked:
                label = "Identical file" if ranking.is_identical[position] else ranking.get_label(position)
                is_promoted = ranking.scores[position:].max() > ranking.scores[position] + _MAX_UNEXPLAINED_SCORE_GAP
                if label and is_promoted and not isinstance(ranking.query, RegionQuery):
                    note = " It ranks this high for resembling other good matches."
        subject = _Subject(ranking.query, image_ids, label, note)
        if subject != self._subject or not (self.comparison or self.heat_map):
            self._subject, self._is_comparison_current = subject, False
            self._submit_request()

    def _submit_request(self) -> None:
        subject, options, is_current = self._subject, self.options, self._is_comparison_current
        options = options if self._is_teaching else options.drop_teaching()
        previous = self.comparison, self.heat_map

        def compute_reports(task: TaskContext) -> tuple[Comparison | None, HeatMap | None, list[PairReport]]:
            task.token.raise_if_cancelled(_DELAY_S)
            load_libraries()
            self._preload_view()
            comparison, heat_map = previous if is_current else self._explain_subject(subject)
            reports = []
            for pair in self._list_pairs(comparison, options):
                task.token.raise_if_cancelled()
                reports.append(self._create_report(pair, options, subject if pair is comparison else None))
            return comparison, heat_map, list(filter(None, reports))

        self._runner.submit(compute_reports, lambda result: self._set_result(*result))

    def _explain_subject(self, subject: _Subject | None) -> tuple[Comparison | None, HeatMap | None]:
        if subject is None or not subject.image_ids:
            return None, None
        query, service = subject.query, self._service
        if len(subject.image_ids) == 2:
            images = service.load_indexed_images(subject.image_ids)
            return service.compare_pair((images[0], images[1]), query.methods) if len(images) == 2 else None, None
        heat_map = service.locate_text(query, subject.image_ids[0]) if isinstance(query, TextQuery) else None
        return service.explain_result(query, subject.image_ids[0]), heat_map

    def _list_pairs(self, comparison: Comparison | None, options: PairOptions) -> list[Comparison]:
        pinned = options.pinned
        pairs = [pair for pair in (pinned, comparison) if pair]
        if pinned and comparison and pinned.images == comparison.images:
            pairs = [comparison]
        if pairs and options.shows_unlike:
            # Not by `options.method`, so that the image stays when that changes.
            first, methods = pairs[0].images[0], pairs[0].methods
            unlike = self._service.find_unlike_image(
                methods.primary_method if pairs[0].is_whole else DEFAULT_METHOD, first
            )
            pairs[1:] = [self._service.compare_pair((first, unlike), methods)] if unlike else []
        return pairs

    def _create_report(self, pair: Comparison, options: PairOptions, subject: _Subject | None) -> PairReport | None:
        if options.method:
            compared = self._service.compare_pair(pair.images, parse_methods(options.method))
            pair, subject = replace(compared, is_whole=pair.is_whole), None
        if not pair.explanations:
            return None
        tree = max(pair.explanations, key=lambda item: item.method.title == options.component_title)
        is_ranked = subject and subject.query.is_ranked and len(subject.image_ids) == 1
        report = create_report(
            pair,
            tree,
            options.layout_name if options.layout_name in (*tree.planes, UNFOLDED) else None,
            rebuild=options.rebuild,
            label=subject.label if subject and is_ranked else pair.label,
            standing=self._service.rank_pair(tree.method, tree.score)
            if pair.is_whole and not options.rebuild
            else None,
        )
        return replace(report, sentence=report.sentence + subject.note) if subject and not options.rebuild else report

    def _set_result(self, comparison: Comparison | None, heat_map: HeatMap | None, reports: list[PairReport]) -> None:
        self.comparison, self.heat_map, self.reports = comparison, heat_map, tuple(reports)
        self._is_comparison_current = True
        self.changed.emit()
