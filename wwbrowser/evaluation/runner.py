"""The evaluation loop over methods, random draws and queries."""

from collections.abc import Sequence
from pathlib import Path

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.evaluation.labels import NO_CLASS
from wwbrowser.evaluation.metrics import MetricAccumulator
from wwbrowser.evaluation.rankings import iterate_rankings
from wwbrowser.evaluation.results import Evaluation, MethodResult
from wwbrowser.evaluation.split import Split
from wwbrowser.search.context import SearchContext

Trial = Sequence[WeightedMethods]
"""Weighted methods, followed by their later random draws, over which the metrics are averaged."""
Dataset = tuple[SearchContext, Split]


def create_trial(methods: WeightedMethods, draw_count: int) -> Trial:
    draws = (
        tuple((method.advance_draw(i), weight) for method, weight in methods.components) for i in range(draw_count)
    )
    return list(dict.fromkeys(map(WeightedMethods, draws)))


def run_trials(
    trials: Sequence[Trial], first_draw_dataset: Dataset, later_draw_dataset: Dataset, top_k: int, task: TaskContext
) -> Evaluation:
    """Evaluate `trials`. The two datasets have the same images, and the descriptors of different draws."""
    split = first_draw_dataset[1]
    labels, query_count = split.classes.labels, len(split.query_rows)
    query_labels, top_k = labels[split.query_rows], min(top_k, split.ranking_length)
    results, completed_count, total_count = [], 0, sum(map(len, trials)) * query_count

    def report_fraction(fraction: float) -> None:
        task.report_progress(Stage.EVALUATING, completed_count + int(fraction * query_count), total_count)

    for trial in trials:
        accumulator = MetricAccumulator(query_count, split.ranking_length, top_k)
        for draw_index, methods in enumerate(trial):
            context, draw_split = later_draw_dataset if draw_index else first_draw_dataset
            for query_index, ranked_rows in enumerate(iterate_rankings(context, methods, draw_split, report_fraction)):
                accumulator.add_ranking(query_index, labels[ranked_rows] == query_labels[query_index])
            completed_count += query_count
        by_class = {name: accumulator.compute_metrics(query_labels == i) for i, name in enumerate(split.classes.names)}
        overall, curve = accumulator.compute_metrics(), accumulator.compute_curve()
        results.append(MethodResult(trial[0].spec, len(trial), overall, by_class, curve))
    return Evaluation(
        folder=split.snapshot.roots.single_directory or Path(split.snapshot.roots.title),
        classes_from=split.classes.source,
        classes=split.classes.names,
        set_aside=split.held_out_count,
        queries=query_count,
        searched=split.ranking_length,
        unclassed=int((labels == NO_CLASS).sum()),
        top=top_k,
        results=tuple(results),
    )
