"""The page of an open collection. It creates the models and the views, and connects them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from wwbrowser.core.errors import InputError
from wwbrowser.core.roots import LIBRARY_ALIAS
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.gui.app.export_controller import ExportController
from wwbrowser.gui.app.status_bar import StatusBar
from wwbrowser.gui.app.workspace import Workspace
from wwbrowser.gui.controllers import desktop_integration
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.controllers.directory_watcher import DirectoryWatcher
from wwbrowser.gui.controllers.settings import LastView, Settings
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.details.panel import DetailsPanel
from wwbrowser.gui.explanation.panel import ExplanationPanel
from wwbrowser.gui.grid.filmstrip import Filmstrip
from wwbrowser.gui.grid.view import GridView
from wwbrowser.gui.map.canvas import MapCanvas
from wwbrowser.gui.map.legend import MapLegend
from wwbrowser.gui.map.panel import MapPanel
from wwbrowser.gui.map.selection_bar import SelectionBar
from wwbrowser.gui.models.comparison_controller import ComparisonController
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.models.map_model import MapModel
from wwbrowser.gui.models.model_installer import ModelInstaller
from wwbrowser.gui.models.organizer import Organizer
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.query_bar.chips import ChipBar
from wwbrowser.gui.query_bar.filter_bar import FilterBar
from wwbrowser.gui.query_bar.header import QueryHeader
from wwbrowser.gui.query_bar.method_selector import MethodSelector
from wwbrowser.gui.query_bar.model_offer import ModelOfferBar
from wwbrowser.gui.query_bar.search_edit import WordsEdit
from wwbrowser.gui.query_bar.toolbar import Toolbar, ViewMode
from wwbrowser.gui.sidebar.tree import Sidebar
from wwbrowser.gui.viewer.result_viewer import ResultViewer
from wwbrowser.gui.widgets.layouts import create_frame, create_vbox
from wwbrowser.gui.widgets.qimage_conversion import convert_to_array
from wwbrowser.layout.map import LAYOUTS
from wwbrowser.search.query import ImageQuery
from wwbrowser.search.query_json import encode_query
from wwbrowser.services.isolated_service import IsolatedCollectionService


class CollectionPage(QStackedWidget):
    closing = Signal()

    def __init__(
        self,
        service: IsolatedCollectionService,
        tasks: TaskGroup,
        actions: ActionRegistry,
        settings: Settings,
        installer: ModelInstaller,
    ) -> None:
        super().__init__()
        self.service, self._tasks, self._actions, self._settings = service, tasks, actions, settings
        self._installer = installer
        installer.refresh_state()
        self._create_models()
        search, selection, scheduler, thumbnails = self.search, self.selection, self.scheduler, self.thumbnails
        self.header, self.grid = QueryHeader(search, actions), GridView(search, selection, scheduler, thumbnails)
        canvas, legend = MapCanvas(self.map_model, search, selection, thumbnails), MapLegend(self.map_model, thumbnails)
        selection_bar = SelectionBar(self.map_model, self.organizer)
        self.map_panel = MapPanel(self.map_model, scheduler, canvas, legend, selection_bar, actions, settings)
        self.tree_panel = ExplanationPanel(self.comparisons, search, service.read_image, tasks, actions, settings)
        self.filmstrip = Filmstrip(search, selection, thumbnails)
        self.method_button, self.status_bar = MethodSelector(search.query.methods), StatusBar(scheduler, actions)
        self.viewer = ResultViewer(search, selection, service.read_image, thumbnails, tasks)
        self.filter_bar = FilterBar(search)
        self.chips, self.sidebar = ChipBar(search, self.filter_bar), Sidebar(search, scheduler, self.organizer, tasks)
        self.details_panel = DetailsPanel(service, search, selection, self.organizer, tasks)
        self.words_edit, self.model_offer = WordsEdit(search), ModelOfferBar(installer, settings)
        self.toolbar = Toolbar(actions, self.method_button, self.words_edit, self.filter_bar.name_edit)
        self.exporter = ExportController(self, service, tasks, search)
        self._build_layout()
        self.words_edit.hide()
        self.model_offer.update_content()
        self._show_words_edit()

        installer.changed.connect(self._show_words_edit)
        installer.installed.connect(self._on_model_installed)
        self.header.album_buttons[0].clicked.connect(self.focus_results)
        self.words_edit.returnPressed.connect(self.focus_results)
        self.toolbar.mode_selector.option_selected.connect(lambda title: self.set_mode(ViewMode(title)))
        self.toolbar.size_slider.valueChanged.connect(self.header.set_cell_width)
        self.method_button.methods_chosen.connect(self._on_methods_selected)
        self.toolbar.size_slider.valueChanged.connect(self.grid.set_cell_width)
        self.toolbar.size_slider.setValue(settings.get_value("grid/size", 190))
        self.filter_bar.name_edit.returnPressed.connect(self.focus_results)
        self.exporter.progressed.connect(self.status_bar.export_progress.show_progress)
        self.exporter.finished.connect(self.status_bar.show_result, Qt.ConnectionType.QueuedConnection)
        self.organizer.progressed.connect(self.status_bar.export_progress.show_progress)
        self.organizer.finished.connect(self.status_bar.show_result)
        self.details_panel.tagging_finished.connect(self.grid.setFocus)
        self.header.sort_box.activated.connect(lambda: self.grid.setFocus())
        self.sidebar.itemClicked.connect(lambda: self.grid.setFocus())
        self.grid.reorder_requested.connect(self.organizer.move_in_album)
        search.query_changed.connect(lambda: self.grid.setAcceptDrops(self.organizer.can_reorder))
        self.grid.zoom_requested.connect(self.toolbar.resize_cells)
        for view in (self.grid, self.filmstrip):
            view.viewer_requested.connect(self.show_viewer)
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(
                lambda point, view=view: self._show_context_menu(view.mapToGlobal(point))
            )
        self.viewer.menu_requested.connect(self._show_context_menu)
        self.viewer.closed.connect(self._hide_viewer)
        search.history_pushed.connect(self._leave_viewer_for_query)
        search.query_changed.connect(self.map_panel.update_selection)
        search.query_changed.connect(lambda: self.method_button.sync_with_query(search.query))
        self.setFocusProxy(self.grid)

    def _create_models(self) -> None:
        service, tasks, methods = self.service, self._tasks, self._load_saved_methods()
        selection, thumbnails = self.selection, self.thumbnails = Selection(), ThumbnailLoader(self, service, tasks)
        self._watcher = watcher = DirectoryWatcher(self, lambda: service.roots.directories)
        self.search = search = SearchController(service, tasks, selection, methods, thumbnails.prefetch_thumbnails)
        layout_name = name if (name := self._settings.get_value("map/layout", "")) in LAYOUTS else LAYOUTS[0]
        self.scheduler = IndexScheduler(service, tasks, methods, layout_name, watcher.ensure_watching)
        # The plot module is slow to import, so it is imported off the main thread.
        preload_view = partial(import_module, "wwbrowser.gui.explanation.plot")
        self.comparisons = ComparisonController(service, tasks, search, selection, preload_view)
        self.map_model = MapModel(service, tasks, self.scheduler, search)
        self.organizer = Organizer(service, tasks, search, selection)
        self.organizer.target_album = self._settings.get_value("album", "") or None
        self.organizer.data_changed.connect(search.refresh_after_edit)
        self.organizer.files_changed.connect(self.scheduler.request_rescan)
        watcher.rescan_due.connect(self.scheduler.request_rescan)
        watcher.files_changed.connect(self.scheduler.request_rescan)
        self.scheduler.scan_finished.connect(watcher.schedule_poll)
        self.scheduler.context_changed.connect(search.refresh_results)
        search.query_changed.connect(lambda: self.scheduler.set_query(search.query))

    def search_by_mime_data(self, data: QMimeData) -> None:
        paths = desktop_integration.get_local_paths(data)
        if not paths and not data.hasImage() and (path := Path(data.text().strip())).is_absolute():
            paths = [path]
        if paths:
            self.search.search_by_input(paths[0])
        elif data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self.search.search_by_input(convert_to_array(image))
        else:
            raise InputError("That is no picture. Copy a picture, or a picture file, and try again")
        self._hide_viewer()

    def shut_down(self) -> None:
        """Save the settings, cancel the reads, and close the service after the pending writes."""
        self._hide_viewer()
        self.closing.emit()
        for slot in (self._show_words_edit, self.model_offer.update_content):
            self._installer.changed.disconnect(slot)
        self._installer.installed.disconnect(self._on_model_installed)
        self._settings.set_value("grid/size", self.toolbar.size_slider.value())
        self._settings.set_value("album", self.organizer.target_album or "")
        self.workspace.save_settings()
        self._watcher.stop()
        self._tasks.close()
        for release in (self.service.stop_workers, self.service.close):
            self._tasks.write_queue.call_after_pending(release)

    def _build_layout(self) -> None:
        grid_column = create_frame(create_vbox(self.header, self.chips, self.grid, spacing=0))
        panels = self.map_panel, self.tree_panel, self.details_panel
        self.workspace = Workspace(self.sidebar, grid_column, *panels, self.filmstrip, self._settings)
        self._offer_frame = create_frame(create_vbox(self.model_offer))
        self.status_bar.add_control(self.toolbar.size_slider)
        layout = create_vbox(
            self.toolbar, self.filter_bar, self._offer_frame, self.workspace, self.status_bar, spacing=0
        )
        layout.setStretchFactor(self.workspace, 1)
        self.addWidget(create_frame(layout))
        self.addWidget(self.viewer)

    def _load_saved_methods(self) -> WeightedMethods:
        default_methods = parse_methods(TEXT_METHOD if self._installer.is_installed else None)
        with suppress(InputError):
            methods = parse_methods(self._settings.get_value("method", "") or default_methods)
            if not any(method.find_missing_dependency() for method in methods.methods):
                return methods
        return default_methods

    def _on_methods_selected(self, methods: WeightedMethods) -> None:
        self._settings.set_value("method", methods.spec)
        self.search.adjust_query(replace(self.search.query, methods=methods))
        self._installer.refresh_state()
        self.focus_results()

    def _on_model_installed(self) -> None:
        self.search.adjust_query(replace(self.search.query, methods=parse_methods(TEXT_METHOD)))

    def _show_words_edit(self) -> None:
        """Give the toolbar the field for words once the model is there. The name filter then joins the others."""
        if self._installer.is_installed and self.words_edit.isHidden():
            self.words_edit.show()
            self.filter_bar.adopt_name_edit()
            if self.filter_bar.name_edit.text() and self.filter_bar.isHidden():
                self.toggle_filter_bar()

    @property
    def is_writing(self) -> bool:
        return self._tasks.write_queue.is_busy

    def describe_view(self) -> LastView:
        roots, entry = self.service.roots, self.search.history.current
        query = replace(entry.query.replace_selection(None), open_burst=None)
        image = self.search.ranking.snapshot.find_record(self.selection.current_id)
        source = str(roots.single_directory or LIBRARY_ALIAS)
        return LastView(source, encode_query(query), image.relative_path if image else "", entry.scroll_offset)

    def focus_tag_edit(self) -> None:
        self.set_mode(ViewMode.BROWSE)
        self.workspace.reveal_details()
        self.details_panel.tag_edit.setFocus()

    def focus_search_edit(self) -> None:
        self._hide_viewer()
        edit = self.filter_bar.name_edit if self.words_edit.isHidden() else self.words_edit
        edit.setFocus()
        edit.selectAll()

    def toggle_filter_bar(self) -> None:
        """Show or hide the filter bar. Hiding it resets its filters, so that no invisible filter is active."""
        self._hide_viewer()
        if self.filter_bar.isVisible():
            self.filter_bar.reset_filters()
        self.filter_bar.setVisible(not self.filter_bar.isVisible())
        self._actions["filters"].setChecked(self.filter_bar.isVisible())
        self.chips.update_chips()

    def set_mode(self, mode: ViewMode) -> None:
        self._hide_viewer()
        self.workspace.set_mode(mode)
        self.toolbar.mode_selector.get_button(mode).setChecked(True)
        for widget in (self.toolbar.size_slider, self._offer_frame):
            widget.setVisible(mode is ViewMode.BROWSE)
        self._actions.set_enabled(
            **dict.fromkeys(("sidebar", "larger", "smaller", "reset_layout"), mode is ViewMode.BROWSE)
        )
        self.focus_results()

    def focus_results(self) -> None:
        views = {ViewMode.BROWSE: self.grid, ViewMode.MAP: self.map_panel.canvas, ViewMode.EXPLAIN: self.filmstrip}
        views[self.workspace.mode].setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Handle the keys that the focused panel has left."""
        steps = {Qt.Key.Key_PageDown: 1, Qt.Key.Key_PageUp: -1}
        if (key := Qt.Key(event.key())) in steps and self.workspace.mode is ViewMode.EXPLAIN:
            self.tree_panel.move_step(steps[key])
        elif key == Qt.Key.Key_Space:
            self.show_viewer()
        else:
            super().keyPressEvent(event)

    def show_viewer(self) -> None:
        selection, ranking = self.selection, self.search.ranking
        if selection.current_id is None and len(ranking):
            selection.select_images(int(ranking.image_ids[self.grid.find_positions(self.grid.rect()).start]))
        if self.currentWidget() is not self.viewer and (len(ranking) or isinstance(ranking.query, ImageQuery)):
            self.setCurrentWidget(self.viewer)
            self.viewer.open_selection()
            self.viewer.setFocus()

    def _show_context_menu(self, global_point: QPoint) -> None:
        if self.selection.current_id is not None:
            self._actions.menus["Picture"].popup(global_point)

    def _leave_viewer_for_query(self) -> None:
        """Close the viewer, unless it has opened on the clicked image that is only now becoming the query."""
        query = self.search.query
        if not (isinstance(query, ImageQuery) and query.image.image_id == self.selection.current_id and not query.more):
            self._hide_viewer()

    def _hide_viewer(self) -> None:
        if self.currentWidget() is self.viewer:
            self.setCurrentIndex(0)
            self.viewer.restore_selection()
            self.focus_results()
