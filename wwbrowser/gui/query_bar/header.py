"""The header above the grid, which describes the directory during browsing and the query during a search."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame

from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.core.tasks import Progress
from wwbrowser.core.typing import Box
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.grid.cell_painter import get_row_height
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.query_bar.palette_editor import PaletteBar, PaletteEditor
from wwbrowser.gui.query_bar.query_preview import QueryPreview
from wwbrowser.gui.widgets.buttons import create_action_button, create_button
from wwbrowser.gui.widgets.labels import ElidedLabel
from wwbrowser.gui.widgets.layouts import create_frame, create_hbox, create_vbox, set_properties
from wwbrowser.search.filters import DirectoryFilter, SelectionFilter
from wwbrowser.search.metadata_filters import AlbumFilter, TagFilter
from wwbrowser.search.palettes import Palette, palette_of
from wwbrowser.search.query import ImageQuery, OutlierQuery, PaletteQuery, RegionQuery, TextQuery
from wwbrowser.search.query_image import QueryImage
from wwbrowser.search.results import Ranking
from wwbrowser.search.score_scale import WEAK_SCORE_LIMIT
from wwbrowser.services.indexes import Kind

_LISTING_HEIGHT_PX, _PALETTE_HEIGHT_PX = 88, 124
# The query's area, in squares of a row's height. A 3:2 result has 1.5.
_PREVIEW_AREA, _MAX_PREVIEW_FRACTION = 2.7, 0.4
_OUTLIER_TITLES = {"collection": "Least like any other", "subfolder": "Least like their own subfolder"}


class QueryHeader(QFrame):
    album_export_requested = Signal(str, QPoint)
    """The arguments are the album and the global point for a menu."""

    def __init__(self, search: SearchController, actions: ActionRegistry) -> None:
        super().__init__()
        set_properties(self, objectName="panel")
        self._search = search
        self._image: QueryImage | None = None
        self._row_height_px = 120.0
        self.preview, self.palette_editor = QueryPreview(), PaletteEditor()
        self.palette_bar = PaletteBar("The picture's colours. Click to search by them, and to edit them.", 132, 16)
        self.title_label, self.details_label = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.summary_label = ElidedLabel(role="muted", elide_right=True)
        self._clear_button = create_action_button(actions["clear"])
        self._title_frame = create_frame(create_vbox(self.title_label, self.details_label, spacing=3))
        palette_row = create_hbox(self.palette_bar, None)
        column = create_vbox(
            None, self._title_frame, self.palette_editor, self.summary_label, 2, palette_row, None, spacing=3
        )
        self.sort_box = set_properties(QComboBox(), accessibleName="Sort by", toolTip="The order of the pictures")
        self.sort_box.activated.connect(self._on_sort_chosen)
        self.album_buttons = (
            create_button("More like these", self._search_like_album),
            create_button("Export…", self._request_export),
        )
        self._listing_controls = create_frame(create_hbox(*self.album_buttons, self.sort_box))
        self.weak_button = create_button("Show the closest", self._show_weak_matches)
        self.weak_button.setToolTip("Also show the pictures that do not fit the words, the closest first")
        layout = create_hbox(
            self.preview,
            column,
            self.weak_button,
            self._listing_controls,
            self._clear_button,
            spacing=14,
            margins=(14, 6, 14, 6),
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.preview.region_chosen.connect(self._on_region_chosen)
        self.palette_bar.clicked.connect(lambda: search.search_by_palette(self._extract_palette()))
        self.palette_editor.palette_edited.connect(self._on_palette_edited)
        # Palette extraction is deferred, so that the results are painted first.
        self._palette_timer = QTimer(self, singleShot=True, interval=120)
        self._palette_timer.timeout.connect(lambda: self.palette_bar.set_colours(self._extract_palette()))
        search.query_changed.connect(self._update_content)
        search.progressed.connect(self._on_progress)
        search.results_changed.connect(self._update_content)
        self._update_content()

    def set_cell_width(self, width_px: int) -> None:
        self._row_height_px = get_row_height(width_px)
        self._update_height()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._update_height()

    def _update_height(self) -> None:
        """Make the query larger than its results, as far as the column allows."""
        height = _LISTING_HEIGHT_PX if self.palette_editor.isHidden() else _PALETTE_HEIGHT_PX
        if isinstance(query := self._search.query, ImageQuery):
            aspect = query.image.width / query.image.height
            target = self._row_height_px * max((_PREVIEW_AREA / aspect) ** 0.5, 1.25)
            limits = _MAX_PREVIEW_FRACTION * self.window().height() - 40, self.width() / 2 / aspect
            preview_height = round(max(min(target, *limits), 24))
            self.preview.setFixedSize(
                int(np.clip(preview_height * aspect, 24, max(self.width() / 2, 24))), preview_height
            )
            height = max(preview_height + 16, _PALETTE_HEIGHT_PX)
        self.setFixedHeight(height)

    def _update_content(self) -> None:
        query, roots = self._search.query, self._search.ranking.snapshot.roots
        image = query.image if isinstance(query, ImageQuery) else None
        palette = (query.palette or ()) if isinstance(query, PaletteQuery | TextQuery) else ()
        for widget in (self.preview, self.palette_bar):
            widget.setVisible(image is not None)
        self._clear_button.setVisible(query.is_ranked)
        self._show_listing_controls()
        self._title_frame.setVisible(not palette)
        self.palette_editor.setVisible(bool(palette))
        self.palette_editor.set_colours(palette)
        self._update_height()
        self.summary_label.setText(self._format_summary())
        has_weak_matches = (
            isinstance(query, TextQuery) and not query.include_weak and self._search.ranking.weak_count > 0
        )
        # Beside the palette editor, it would widen the window.
        self.weak_button.setVisible(has_weak_matches and not palette)
        self.weak_button.setText("Show weaker ones" if len(self._search.ranking) else "Show the closest")
        if isinstance(query, TextQuery):
            self.title_label.setText(f"“{sanitize_text(query.text)}”")
            self.details_label.setText(f"in {sanitize_text(roots.title)}")
            return
        if image is None:
            title, count = roots.title, len(self._search.ranking if query.scope else self._search.ranking.snapshot)
            match query.scope:
                case DirectoryFilter(directory):
                    title = directory.rpartition("/")[2]
                case AlbumFilter(name) | TagFilter(name):
                    title = name
            self.title_label.setText(
                _OUTLIER_TITLES[query.within] if isinstance(query, OutlierQuery) else sanitize_text(title)
            )
            self.details_label.setText(format_count(count, "picture"))
            return
        self.preview.region = query.region if isinstance(query, RegionQuery) else None
        self.preview.update()
        if image is not self._image:
            self._image = image
            self.preview.show_pixels(image.pixels)
            self.palette_bar.set_colours(())
            self._palette_timer.start()
        self.title_label.setText(sanitize_text(image.name))
        location = "outside the collection"
        if image.path and (relative_path := roots.find_relative_path(image.path.parent)) is not None:
            location = sanitize_text(Path(roots.title if roots.single_directory else "", relative_path))
        self.details_label.setText(f"{image.width} × {image.height} · {location}")

    def _show_listing_controls(self) -> None:
        query = self._search.query
        is_album = isinstance(query.scope, AlbumFilter)
        self._listing_controls.setVisible(not query.is_ranked)
        for button in self.album_buttons:
            button.setVisible(is_album)
            button.setEnabled(len(self._search.ranking) > 0)
        titles = {None: "Album order", "name": "By name"} if is_album else {None: "By name"}
        titles |= {"date": "Oldest first", "newest": "Newest first", "rating": "By rating"}
        if self.sort_box.count() != len(titles):
            self.sort_box.clear()
            for order, title in titles.items():
                self.sort_box.addItem(title, order)
        self.sort_box.setCurrentIndex(max(self.sort_box.findData(query.sort_order), 0))

    def _on_sort_chosen(self) -> None:
        self._search.adjust_query(replace(self._search.query, sort_order=self.sort_box.currentData()))

    def _search_like_album(self) -> None:
        if isinstance(scope := self._search.query.scope, AlbumFilter):
            self._search.search_like_album(scope.name)

    def _request_export(self) -> None:
        if isinstance(scope := self._search.query.scope, AlbumFilter):
            button = self.album_buttons[1]
            self.album_export_requested.emit(scope.name, button.mapToGlobal(button.rect().bottomLeft()))

    def _on_region_chosen(self, region: Box | None) -> None:
        if isinstance(query := self._search.query, ImageQuery):
            self._search.submit_query(query.replace_region(region))

    def _on_palette_edited(self, palette: Palette) -> None:
        if isinstance(query := self._search.query, PaletteQuery | TextQuery):
            self._search.adjust_query(replace(query, palette=palette))

    def _show_weak_matches(self) -> None:
        if isinstance(query := self._search.query, TextQuery):
            self._search.submit_query(replace(query, include_weak=True))

    def _on_progress(self, progress: Progress) -> None:
        self.summary_label.setText(f"{progress.stage}: {progress.done:,} of {progress.total:,}")

    def _format_summary(self) -> str:
        query, ranking = self._search.query, self._search.ranking
        if ranking.query is not query:
            return "Searching…"
        count_text, suffix = format_count(len(ranking) + ranking.remaining_count, "picture"), ""
        if ranking.hidden_count and not (query.scope or query.find_filter(SelectionFilter)):
            suffix += f" · {ranking.hidden_count:,} hidden{'' if isinstance(query, OutlierQuery) else ' by filters'}"
        if ranking.folded_counts is not None and not ranking.remaining_count and ranking.folded_counts.any():
            suffix += f" · {ranking.folded_counts.sum():,} folded into bursts"
        if ranking.undated_count:
            suffix += f" · {ranking.undated_count:,} by their file's date"
        if ranking.pending_count:
            image_count = len(ranking.snapshot)
            suffix += f" · {image_count - ranking.pending_count:,} of {image_count:,} read so far"
        if isinstance(query, TextQuery):
            return _format_text_summary(query, ranking) + suffix
        if isinstance(query.scope, AlbumFilter) and not (query.is_ranked or query.filters):
            absent_count = (
                len(ranking.annotations.user_data.get_values(Kind.ALBUM, query.scope.name)) - 1 - len(ranking)
            )
            if absent_count > 0 and not query.fold_bursts:
                return f"{absent_count:,} more are elsewhere, or gone"
            return suffix.removeprefix(" · ") or "Drag to reorder"
        if not query.is_ranked:
            usage_hint = "Click a picture to find those like it, or drop or paste one from anywhere."
            if query.scope and suffix:
                return suffix.removeprefix(" · ")
            return (
                f"{count_text} shown{suffix}"
                if (query.filters and ranking.hidden_count and not query.scope) or suffix
                else usage_hint
            )
        if isinstance(query, OutlierQuery):
            return f"The most unusual first{suffix}"
        if query.has_score_labels and len(ranking) and ranking.scores.max() < WEAK_SCORE_LIMIT:
            return f"Only weak matches: nothing here is much like it{suffix}"
        return f"{count_text}, the most alike first{suffix}"

    def _extract_palette(self) -> Palette:
        return palette_of(self._image.pixels) if self._image else ()


def _format_text_summary(query: TextQuery, ranking: Ranking) -> str:
    count = len(ranking) + ranking.remaining_count
    if not count:
        return "Nothing fits these words"
    if query.include_weak:
        return f"{format_count(count, 'picture')}, the closest first"
    if ranking.has_only_doubtful_matches:
        return f"Nothing fits well: {format_count(count, 'possible match', 'possible matches')}"
    return format_count(count, "match", "matches") + ", the best first" * (count > 1)
