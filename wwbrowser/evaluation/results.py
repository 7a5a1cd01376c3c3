"""The result types of an evaluation."""

from dataclasses import dataclass, field
from pathlib import Path

from wwbrowser.core.typing import Floats


@dataclass(frozen=True)
class ConfidenceInterval:
    """A mean over queries, with the bounds of its 95% confidence interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class RetrievalMetrics:
    queries: int
    precision: ConfidenceInterval
    """The fraction of the top T results that have the query's class."""
    recall: ConfidenceInterval
    """The fraction of the query's class that is in the top T results."""
    average_precision: ConfidenceInterval
    """Its mean is the mAP."""

    @property
    def intervals(self) -> tuple[ConfidenceInterval, ...]:
        return self.precision, self.recall, self.average_precision


@dataclass(frozen=True, eq=False)
class PrecisionRecallCurve:
    """Mean precision and recall, (searched,) each, at the cutoffs T = 1, 2, ..."""

    precision: Floats
    recall: Floats


@dataclass(frozen=True, eq=False)
class MethodResult:
    method: str
    """The method spec, such as "blocks:count=20"."""
    draws: int
    """The number of random draws that were averaged; 1 for a deterministic method."""
    overall: RetrievalMetrics
    classes: dict[str, RetrievalMetrics] = field(repr=False)
    curve: PrecisionRecallCurve = field(repr=False)


@dataclass(frozen=True, eq=False)
class Evaluation:
    folder: Path
    classes_from: str
    """Either "subfolders" or "file names"."""
    classes: tuple[str, ...]
    set_aside: int | None
    """The number of held-out queries per class; None for leave-one-out."""
    queries: int
    searched: int
    """The number of images that one query is compared with."""
    unclassed: int
    """The number of searched images without a class, which are irrelevant to every query."""
    top: int
    """The cutoff T, limited to `searched`."""
    results: tuple[MethodResult, ...]

    @property
    def summary(self) -> str:
        protocol = "leave-one-out" if self.set_aside is None else "set-aside"
        suffix = f" ({self.unclassed:,} without a class)" if self.unclassed else ""
        return (
            f"{len(self.classes):,} classes from {self.classes_from}; "
            f"{self.queries:,} {protocol} queries, each against {self.searched:,} pictures{suffix}"
        )
