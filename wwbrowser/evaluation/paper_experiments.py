"""The experiments of the two papers, on any labelled directory."""

from dataclasses import dataclass, field
from itertools import chain, product

import numpy as np

from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.typing import Pixels
from wwbrowser.descriptors.registry import get_method
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.evaluation.layout_quality import LabelledLayout, compute_labelled_layout
from wwbrowser.evaluation.results import Evaluation, MethodResult
from wwbrowser.evaluation.runner import create_trial, run_trials
from wwbrowser.evaluation.split import split_snapshot
from wwbrowser.evaluation.temporary_index import open_temporary_index
from wwbrowser.evaluation.timing import QueryTime, measure_query_time
from wwbrowser.evaluation.validation import check_classes, check_counts

JOURNAL_QUERY_COUNT = 3
INTERSECTION, CHANNEL_INTERSECTION = "hist-intersection", "hist-intersection:channels=separate"
BASELINES = (INTERSECTION, "hist-kl", "hist-jeffrey", "hist-chi2", "hist-emd", CHANNEL_INTERSECTION)
_DENSE_PIXELS = "dense-pixels:count=30"
CONFERENCE_METHODS = (_DENSE_PIXELS, "pixels:count=30", INTERSECTION, CHANNEL_INTERSECTION)
TABLE_SIZES = (20, 40, 60, 100)
TABLE_METHODS = {
    "pixels": [f"pixels:count={size}" for size in TABLE_SIZES],
    "blocks": [f"blocks:count={size // 2}" for size in TABLE_SIZES],
}
"""The method specs in the journal paper's Tables 1 to 3. Their N counts vectors, and a block yields two."""
_SWEEP_COUNTS = {
    "pixels": range(10, 101, 10),
    "dense-pixels": range(10, 61, 10),
    **dict.fromkeys(("blocks", "block-means", "block-axes"), (4, 6, 10, 15, 20, 25, 30, 40, 50)),
}
_HIGHLIGHTED_CLASS_COUNT, _SUBSET_IMAGES_PER_CLASS = 4, 5


@dataclass(frozen=True, eq=False)
class Experiments:
    evaluation: Evaluation
    """The results of every method and setting in a table or figure."""
    query_times: dict[str, QueryTime]
    """The timings of INTERSECTION and TABLE_METHODS, by method spec."""
    highlighted_classes: list[int]
    """The indices of the classes that the maps mark: those with the highest mAP under the methods of `full_maps`."""
    full_maps: list[LabelledLayout]
    subset_maps: list[LabelledLayout]
    subset_thumbnails: list[Pixels] = field(repr=False)

    def get_result(self, spec: str) -> MethodResult:
        return _find_result(self.evaluation, spec)

    def get_sweep_results(self, method_name: str) -> dict[int, MethodResult]:
        return {count: self.get_result(f"{method_name}:count={count}") for count in _SWEEP_COUNTS[method_name]}

    def find_best_grid_result(self, baseline: str) -> MethodResult:
        return max(map(self.get_result, _list_grid_specs(baseline)), key=lambda result: result.overall.precision.mean)


def run_experiments(roots: Roots, *, top: int, queries: int | None, draws: int = 10, task: TaskContext) -> Experiments:
    """Run all experiments on a temporary index of `roots`. The parameters are those of `evaluate`."""
    check_counts(top, queries, draws)
    check_classes(roots, queries, task)
    specs = [f"{name}:count={count}" for name, counts in _SWEEP_COUNTS.items() for count in counts]
    specs += chain(BASELINES, *map(_list_grid_specs, BASELINES))
    # Methods that share a descriptor run consecutively, while it is cached.
    method_sets = sorted(map(parse_methods, specs), key=lambda methods: methods.primary_method.key)
    trials = [create_trial(methods, draws) for methods in method_sets]
    with open_temporary_index(roots, chain(*trials), task) as context:
        split = split_snapshot(context.snapshot, queries)
        evaluation = run_trials(trials, (context, split), (context, split), top, task)
        query_times = {}
        for spec in chain([INTERSECTION], *TABLE_METHODS.values()):
            task.report_progress(Stage.TIMING)
            query_times[spec] = measure_query_time(context, split, get_method(spec))
        map_specs = INTERSECTION, "blocks"
        labels = _select_best_classes([_find_result(evaluation, spec) for spec in map_specs])
        rows = np.concatenate([split.sample_class_rows(label, _SUBSET_IMAGES_PER_CLASS) for label in labels])
        full_maps = [compute_labelled_layout(context, split, spec, task) for spec in map_specs]
        subset_maps = [
            compute_labelled_layout(context, split, spec, task, rows) for spec in (INTERSECTION, _DENSE_PIXELS)
        ]
        thumbnails = list(map(context.reader.read_thumbnail, split.snapshot.image_ids[rows].tolist()))
        return Experiments(evaluation, query_times, labels, full_maps, subset_maps, thumbnails)


def _list_grid_specs(baseline: str) -> list[str]:
    """List `baseline` on each H x V grid from 2 to 5 (4.4). EMD would take ten minutes, so it gets only 2 x 2."""
    sizes = range(2, 3 if baseline == "hist-emd" else 6)
    prefix = baseline + ("," if ":" in baseline else ":")
    return [f"{prefix}across={across},down={down}" for across, down in product(sizes, sizes)]


def _find_result(evaluation: Evaluation, spec: str) -> MethodResult:
    canonical_spec = parse_methods(spec).spec
    return next(result for result in evaluation.results if result.method == canonical_spec)


def _select_best_classes(results: list[MethodResult]) -> list[int]:
    """Select class indices by their mean mAP over `results`, which favours no method. The papers chose manually."""
    precisions = [[metrics.average_precision.mean for metrics in result.classes.values()] for result in results]
    return np.argsort(-np.mean(precisions, axis=0), kind="stable")[:_HIGHLIGHTED_CLASS_COUNT].tolist()
