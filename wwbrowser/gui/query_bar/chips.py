"""Removable chips for a query's region, palette and feedback images, and for the filters that no control shows."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea

from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.query_bar.filter_bar import FilterBar
from wwbrowser.gui.widgets.buttons import create_remove_button
from wwbrowser.gui.widgets.image_label import ImageLabel
from wwbrowser.gui.widgets.labels import Label, format_tooltip
from wwbrowser.gui.widgets.layouts import clear_layout, create_frame, create_hbox, set_properties
from wwbrowser.search import filters, metadata_filters
from wwbrowser.search.query import Query, RegionQuery, SimilarityQuery, TextQuery
from wwbrowser.search.query_image import QueryImage


class Chip(QFrame):
    def __init__(self, search: SearchController, text: str, reduced_query: Query, image: QueryImage | None) -> None:
        super().__init__()
        set_properties(self, objectName="chip")
        self.label = Label(text)
        self.remove_button = create_remove_button(
            "Take this out of the query", lambda: search.submit_query(reduced_query)
        )
        layout = create_hbox(self.label, self.remove_button, spacing=5, margins=(9, 3, 4, 3))
        if image:
            preview = ImageLabel()
            preview.show_pixels(image.pixels)
            preview.setFixedSize(38, 28)
            layout.insertWidget(1, preview)
            self.setToolTip(format_tooltip(image.name))
        self.setLayout(layout)
        self.setFixedHeight(34)


class ChipBar(QScrollArea):
    def __init__(self, search: SearchController, filter_bar: FilterBar) -> None:
        super().__init__()
        self._filter_bar = filter_bar
        set_properties(self, objectName="panel", widgetResizable=True, frameShape=QFrame.Shape.NoFrame, visible=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._search, self._row = search, create_hbox(margins=(14, 0, 14, 0))
        self.setWidget(create_frame(self._row, "panel"))
        self.setFixedHeight(46)
        search.query_changed.connect(self.update_chips)

    def update_chips(self) -> None:
        query = self._search.query
        clear_layout(self._row)
        if isinstance(query, RegionQuery):
            self._add_chip("Part of the picture", query.replace_region(None))
        if isinstance(query, TextQuery) and query.palette:
            self._add_chip("In these colours", replace(query, palette=None))
        if query.scope and query.is_ranked:
            self._add_chip(format_filter(query.scope), replace(query, scope=None))
        for item in self._filter_bar.other_filters:
            self._add_chip(
                format_filter(item), replace(query, filters=tuple(other for other in query.filters if other != item))
            )
        if query.fold_bursts and self._filter_bar.isHidden():
            self._add_chip("Bursts folded", replace(query, fold_bursts=False, open_burst=None))
        if isinstance(query, SimilarityQuery):
            for image in query.more:
                other_images = tuple(other for other in query.more if other != image)
                self._add_chip("More like", replace(query, more=other_images), image)
            for image in query.less:
                other_images = tuple(other for other in query.less if other != image)
                self._add_chip("Less like", replace(query, less=other_images), image)
        self.setVisible(self._row.count() > 0)
        self._row.addStretch()

    def _add_chip(self, text: str, reduced_query: Query, image: QueryImage | None = None) -> None:
        self._row.addWidget(Chip(self._search, text, reduced_query, image), alignment=Qt.AlignmentFlag.AlignTop)


def format_filter(item: filters.Filter) -> str:
    match item:
        case filters.SelectionFilter(asset_ids):
            text = f"{format_count(len(asset_ids), 'picture')} from the map"
        case filters.DirectoryFilter(directory):
            text = f"In {directory}"
        case filters.DateFilter(first_day, last_day):
            text = f"Taken {first_day or 'any day'} to {last_day or 'any day'}"
        case filters.SizeFilter(low, high):
            text = f"{low or 0:g} MP to {f'{high:g} MP' if high else 'any size'}"
        case filters.OtherDirectoriesFilter():
            text = "Not the query's folder"
        case metadata_filters.AlbumFilter(name):
            text = f"In the album {name}"
        case metadata_filters.TagFilter(name):
            text = f"Tagged {name}"
        case metadata_filters.RatingFilter(min_rating):
            text = f"{'★' * min_rating} or more"
        case metadata_filters.FlagFilter(flag):
            text = f"Flag: {flag.replace('-', ' ')}"
        case _:
            text = f"“{next(iter(vars(item).values()))}”"
    return sanitize_text(text)
