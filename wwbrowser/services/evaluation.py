"""The retrieval evaluation of methods on a labelled directory."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial

from wwbrowser.core.errors import DirectoryError, InputError
from wwbrowser.core.tasks import ProgressCallback, TaskContext
from wwbrowser.descriptors.weighted_methods import MethodSpec, parse_methods
from wwbrowser.evaluation.results import Evaluation
from wwbrowser.evaluation.runner import Trial, create_trial, run_trials
from wwbrowser.evaluation.split import split_snapshot
from wwbrowser.evaluation.temporary_index import list_required_extractors, open_temporary_index
from wwbrowser.evaluation.validation import check_classes, check_counts
from wwbrowser.search.context import SearchContext
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.library import CollectionSource, resolve_roots
from wwbrowser.services.requirements import Requirements


def evaluate(
    folder: CollectionSource,
    methods: MethodSpec | Iterable[MethodSpec] = None,
    *,
    top: int = 10,
    queries: int | None = None,
    draws: int = 10,
    on_progress: ProgressCallback | None = None,
) -> Evaluation:
    """Measure how well each method retrieves the images of a query's own class.

    Classes come from subdirectories, or else from file names such as `eagles135074.ppm`. Each image in turn is a
    query against all the others, unless `queries` images of each class are held out. Precision and recall are those
    of the `top` results. Random methods are averaged over `draws`, of which only the first is stored in the index.

    >>> evaluation = evaluate("scenes", ["blocks", "hist-intersection"], top=4)
    >>> [result.overall.precision.mean > 0.5 for result in evaluation.results]
    [True, True]
    """
    check_counts(top, queries, draws)
    task = TaskContext(on_progress)
    specs = methods if isinstance(methods, Iterable) and not isinstance(methods, str | Mapping) else [methods]
    if not (method_sets := list(dict.fromkeys(map(parse_methods, specs)))):
        raise InputError(f"methods must name at least one method to evaluate, not {methods!r}")
    trials = [create_trial(method_set, draws) for method_set in method_sets]
    roots = resolve_roots(folder)
    check_classes(roots, queries, task)
    with closing(CollectionService(roots)) as service:
        requirements = Requirements(frozenset(list_required_extractors(method_sets)), frozenset(method_sets))
        return service.run_operation(partial(_evaluate_trials, trials, top, queries, task), task, requirements)


def _evaluate_trials(
    trials: list[Trial], top_k: int, queries_per_class: int | None, task: TaskContext, context: SearchContext
) -> Evaluation:
    roots = context.snapshot.roots
    error = DirectoryError(f"Part of {roots} is offline or changing, so it cannot be evaluated now")
    if not context.is_fully_described(list_required_extractors(trial[0] for trial in trials)):
        raise error
    split = split_snapshot(context.snapshot, queries_per_class)
    if not (extra_draws := [draw for trial in trials for draw in trial[1:]]):
        return run_trials(trials, (context, split), (context, split), top_k, task)
    with open_temporary_index(roots, extra_draws, task) as temporary_context:
        if temporary_context.snapshot.paths != context.snapshot.paths:
            raise error
        temporary_split = replace(split, snapshot=temporary_context.snapshot)
        return run_trials(trials, (context, split), (temporary_context, temporary_split), top_k, task)
