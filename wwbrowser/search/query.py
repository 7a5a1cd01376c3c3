"""The query types, which the window, the commands and the Python API all build."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal, Self

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import AssetId, Box, Floats
from wwbrowser.descriptors.registry import PALETTE_METHOD, TEXT_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.search.filters import Filter, SelectionFilter
from wwbrowser.search.palettes import Palette, parse_palette
from wwbrowser.search.query_image import QueryImage
from wwbrowser.search.score_scale import PAIR_LABELS, TEXT_LABELS, scale_scores

type OutlierScope = Literal["collection", "subfolder"]
SORT_ORDERS = ("name", "date", "newest", "rating")
MAX_TEXT_LENGTH = 1000


def parse_box(box: Iterable[Any]) -> Box:
    try:
        left, top, right, bottom = map(float, box)
    except TypeError, ValueError:
        raise InputError(f"A region is four numbers, left, top, right and bottom, not {box!r}") from None
    edges = left, top, right, bottom
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise InputError(f"A region must lie within 0..1, with left < right and top < bottom, not {edges}")
    return edges


@dataclass(frozen=True, kw_only=True)
class Query:
    """The options that every kind of query has."""

    is_ranked: ClassVar[bool] = True
    needs_embeddings: ClassVar[bool] = False
    score_labels: ClassVar[tuple[str, ...]] = PAIR_LABELS

    methods: WeightedMethods
    filters: tuple[Filter, ...] = ()
    significance: float | None = None
    """Matches that the WW test rejects at this level are hidden."""
    fold_bursts: bool = False
    """Whether the best shot of each burst represents the others."""
    exact: bool = False
    """Whether to score every image, with no shortlist."""
    scope: Filter | None = None
    """The directory, album or tag that the window is showing. Unlike `filters`, it ends with the next search."""
    sort_order: str | None = None
    """Of a listing: one of `SORT_ORDERS`. None is an album's own order, or else by name."""
    open_burst: AssetId | None = None
    """In a listing with `fold_bursts`: a shot whose burst is shown whole."""

    def __post_init__(self) -> None:
        if self.sort_order not in (None, *SORT_ORDERS):
            raise InputError(f"sort must be one of {', '.join(SORT_ORDERS)}, not {self.sort_order!r}")
        if self.significance is not None and not 0 < self.significance < 1:
            raise InputError(f"significance must lie between 0 and 1, not {self.significance}")

    @property
    def scoring_methods(self) -> WeightedMethods:
        return self.methods

    @property
    def positive_examples(self) -> tuple[QueryImage, ...]:
        return ()

    @property
    def all_examples(self) -> tuple[QueryImage, ...]:
        return self.positive_examples + (self.less if isinstance(self, SimilarityQuery) else ())

    @property
    def has_score_labels(self) -> bool:
        """Whether the labels of the score scale apply. Pooling several examples lowers the scores."""
        return False

    @property
    def has_ww_statistic(self) -> bool:
        return self.is_ranked and self.scoring_methods.has_ww_statistic

    def scale_scores(self, pair_scores: Floats) -> Floats:
        """Return the displayed scores."""
        methods = self.scoring_methods
        return scale_scores(pair_scores, methods.score_thresholds) if methods.has_embeddings else pair_scores

    @property
    def all_filters(self) -> tuple[Filter, ...]:
        return (self.scope, *self.filters) if self.scope else self.filters

    def find_filter[T](self, filter_type: type[T]) -> T | None:
        return next((item for item in self.all_filters if isinstance(item, filter_type)), None)

    def replace_selection(self, selection: SelectionFilter | None) -> Self:
        others = tuple(item for item in self.filters if not isinstance(item, SelectionFilter))
        return replace(self, filters=(*others, selection) if selection else others)

    def copy_options(self, source: Query) -> Self:
        """Return this query with the options of `source`."""
        return replace(self, **{option.name: getattr(source, option.name) for option in fields(Query)})

    def check_methods(self) -> None:
        """Raise InputError if `methods` cannot answer this query."""
        spec = self.methods.spec
        if self.needs_embeddings and not self.methods.has_embeddings:
            operation = "find unusual pictures" if isinstance(self, OutlierQuery) else "search for a region"
            raise InputError(f"The method {spec} cannot {operation}. Use look, colour, texture, content or semantic")
        if self.significance and not self.scoring_methods.has_ww_statistic:
            raise InputError(f"The method {spec} is no test, so it has no significance to filter by")


@dataclass(frozen=True, kw_only=True)
class ListQuery(Query):
    """A listing of the images that pass the filters."""

    is_ranked = False


@dataclass(frozen=True, kw_only=True)
class OutlierQuery(Query):
    """A ranking by ascending similarity to the nearest neighbours in the scope `within`."""

    needs_embeddings = True
    within: OutlierScope = "collection"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.within not in ("collection", "subfolder"):
            raise InputError(f"within must be 'collection' or 'subfolder', not {self.within!r}")


@dataclass(frozen=True, kw_only=True)
class SimilarityQuery(Query):
    """The base of the queries that take relevance feedback."""

    more: tuple[QueryImage, ...] = ()
    less: tuple[QueryImage, ...] = ()

    @property
    def positive_examples(self) -> tuple[QueryImage, ...]:
        return self.more


@dataclass(frozen=True, kw_only=True)
class ImageQuery(SimilarityQuery):
    """A ranking by similarity to an image."""

    image: QueryImage

    @property
    def positive_examples(self) -> tuple[QueryImage, ...]:
        return (self.image, *self.more)

    @property
    def has_score_labels(self) -> bool:
        return self.methods.has_embeddings and not (self.more or self.less)

    def replace_region(self, region: Box | None) -> ImageQuery:
        arguments = {item.name: getattr(self, item.name) for item in fields(ImageQuery)}
        return RegionQuery(**arguments, region=region) if region else ImageQuery(**arguments)


@dataclass(frozen=True, kw_only=True)
class RegionQuery(ImageQuery):
    """A ranking by how well some area of each image matches a region of `image`."""

    needs_embeddings = True
    region: Box

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_box(self.region)


@dataclass(frozen=True, kw_only=True)
class PaletteQuery(SimilarityQuery):
    """A ranking by similarity to weighted colours. It ignores `methods`."""

    palette: Palette

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_palette(self.palette)

    @property
    def scoring_methods(self) -> WeightedMethods:
        return parse_methods(PALETTE_METHOD)


@dataclass(frozen=True, kw_only=True)
class TextQuery(SimilarityQuery):
    """A ranking of the images that fit `text`, or are named by it. The examples and `palette` only reorder those."""

    score_labels = TEXT_LABELS
    text: str
    palette: Palette | None = None
    include_weak: bool = False
    """Whether the images that do not fit follow the others."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.text, str) or not self.text.strip():
            raise InputError(f"text must be one or more words, not {self.text!r}")
        if len(self.text) > MAX_TEXT_LENGTH:
            raise InputError(f"text may have {MAX_TEXT_LENGTH:,} characters, not {len(self.text):,}")
        if self.palette is not None:
            parse_palette(self.palette)

    @property
    def scoring_methods(self) -> WeightedMethods:
        is_suitable = self.methods.text_method and self.methods.has_embeddings
        return self.methods if is_suitable else parse_methods(self.methods.text_method or TEXT_METHOD)

    @property
    def has_score_labels(self) -> bool:
        return not (self.more or self.less or self.palette)

    @property
    def has_ww_statistic(self) -> bool:
        return False

    def scale_scores(self, pair_scores: Floats) -> Floats:
        return pair_scores

    def check_methods(self) -> None:
        if self.significance:
            raise InputError("A search by words is no test, so it has no significance to filter by")
