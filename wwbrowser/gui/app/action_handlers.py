"""The handlers and the enabled states of the actions that need an open collection."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QApplication

from wwbrowser.gui.app.collection_page import CollectionPage
from wwbrowser.gui.controllers import desktop_integration
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.dialogs.file_choosers import choose_image
from wwbrowser.gui.dialogs.skipped_files import SkippedFilesDialog
from wwbrowser.gui.query_bar.toolbar import CELL_SIZE_STEP_PX, ViewMode
from wwbrowser.gui.widgets.layouts import set_properties
from wwbrowser.search.filters import SelectionFilter
from wwbrowser.search.palettes import palette_of
from wwbrowser.search.query import ImageQuery, PaletteQuery, TextQuery

_DEFAULT_PALETTE = ((0x2A6F97, 0.6), (0xF2C078, 0.4))
_SELECTION_ACTIONS = ("search", "view", "open_file", "reveal", "copy_path", "copy", "copy_to")


class ActionHandlers(QObject):
    def __init__(self, page: CollectionPage, actions: ActionRegistry) -> None:
        super().__init__(page)
        self._page, self._actions, self._search = page, actions, page.search
        actions.bind_handlers(**(handlers := self._create_handlers()))
        page.closing.connect(partial(actions.unbind_handlers, *handlers))
        for signal in (page.search.query_changed, page.selection.changed, page.comparisons.changed):
            signal.connect(self._update_enabled_states)
        page.map_model.changed.connect(self._update_enabled_states)
        page.currentChanged.connect(self._update_enabled_states)
        set_properties(actions["filters"], checkable=True, checked=False)
        self._update_enabled_states()

    def _create_handlers(self) -> dict[str, Callable[[], object]]:
        page, search, clipboard = self._page, self._search, QApplication.clipboard()
        return {
            "rescan": page.scheduler.start,
            "stop": page.scheduler.stop,
            "skipped": self._show_skipped_files,
            "open_query": lambda: choose_image(page, search.search_by_input),
            "paste": lambda: page.search_by_mime_data(clipboard.mimeData() or QMimeData()),
            "back": lambda: search.navigate_history(-1),
            "forward": lambda: search.navigate_history(1),
            "clear": search.list_images,
            "method": page.method_button.showMenu,
            "search": lambda: search.search_by_image(page.selection.current_id),
            "view": page.show_viewer,
            "open_file": lambda: desktop_integration.open_file(self._get_current_path()),
            "reveal": lambda: desktop_integration.reveal_file(self._get_current_path()),
            "copy_path": lambda: clipboard.setText("\n".join(search.list_selected_paths())),
            "larger": lambda: page.toolbar.resize_cells(CELL_SIZE_STEP_PX),
            "smaller": lambda: page.toolbar.resize_cells(-CELL_SIZE_STEP_PX),
            "reset_layout": page.workspace.reset_sizes,
            **{mode.action_name: partial(page.set_mode, mode) for mode in ViewMode},
            "full_screen": self._show_full_screen,
            "colours": self._search_by_palette,
            "find": page.focus_search_edit,
            "filters": page.toggle_filter_bar,
            "more": lambda: search.add_feedback(is_positive=True),
            "less": lambda: search.add_feedback(is_positive=False),
            "copy": page.exporter.copy_to_clipboard,
            "copy_to": page.exporter.copy_selection,
            "export_results": page.exporter.export_results,
            "export_sheet": lambda: page.exporter.export_contact_sheet(page.selection.image_ids),
            "export_map": self._export_map,
            "export_tree": self._export_tree,
            "unusual": lambda: search.list_outliers("collection"),
            "misfiled": lambda: search.list_outliers("subfolder"),
            "duplicates": self._show_duplicates,
            "compare": self._show_method_comparison,
            "evaluate": self._show_evaluation,
        }

    def _update_enabled_states(self) -> None:
        page, search = self._page, self._search
        is_browsing, has_selection = page.currentWidget() is not page.viewer, page.selection.current_id is not None
        self._actions.set_enabled(
            back=is_browsing and search.history.can_move(-1),
            forward=is_browsing and search.history.can_move(1),
            clear=is_browsing
            and bool(search.query.is_ranked or search.query.scope or search.query.find_filter(SelectionFilter)),
            method=not isinstance(search.query, PaletteQuery | TextQuery),
            compare=isinstance(search.query, ImageQuery),
            export_map=page.map_model.content is not None,
            export_tree=page.tree_panel.sheet is not None,
            **dict.fromkeys(("export_results", "export_sheet"), bool(len(search.ranking))),
            **dict.fromkeys(("more", "less"), search.can_refine and has_selection),
            **dict.fromkeys(_SELECTION_ACTIONS, has_selection),
        )

    def _show_skipped_files(self) -> None:
        if report := self._page.scheduler.report:
            summary = "These could not be read. Each is tried again when it changes."
            SkippedFilesDialog(self._page, "Skipped files", summary, self._page.service.roots, report.skipped).open()

    def _get_current_path(self) -> Path:
        image = self._search.ranking.snapshot.find_record(self._page.selection.current_id)
        assert image
        return image.path

    def _search_by_palette(self) -> None:
        search, selected_id = self._search, self._page.selection.current_id
        if isinstance(query := search.query, PaletteQuery | TextQuery) and query.palette:
            search.search_by_palette(query.palette)
        elif isinstance(query, ImageQuery):
            search.search_by_palette(palette_of(query.image.pixels))
        elif selected_id is None:
            search.search_by_palette(_DEFAULT_PALETTE)
        else:
            search.load_image(selected_id, lambda image: search.search_by_palette(palette_of(image.pixels)))

    def _show_full_screen(self) -> None:
        self._page.show_viewer()
        if self._page.viewer.isVisible():
            self._page.viewer.toggle_full_screen()

    def _export_map(self) -> None:
        if content := self._page.map_model.content:
            self._page.exporter.export_map(content)

    def _export_tree(self) -> None:
        if sheet := self._page.tree_panel.sheet:
            self._page.exporter.export_tree(sheet)

    # The following dialogs are imported lazily, since their modules are slow to import.
    def _show_duplicates(self) -> None:
        from wwbrowser.gui.duplicates.dialog import DuplicatesDialog

        DuplicatesDialog(self._page, self._page.service, self._page.scheduler, self._page.thumbnails).open()

    def _show_evaluation(self) -> None:
        from wwbrowser.gui.dialogs.evaluation import EvaluationDialog

        EvaluationDialog(self._page, self._page.service.roots, self._search.query.methods).open()

    def _show_method_comparison(self) -> None:
        from wwbrowser.gui.dialogs.method_comparison import MethodComparisonDialog

        if isinstance(query := self._search.query, ImageQuery):
            MethodComparisonDialog(self._page, self._page.service, self._page.thumbnails, query).open()
