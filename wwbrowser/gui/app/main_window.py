"""The main window, which opens and closes collections. Slow imports are deferred, to minimise the startup time."""

from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QMouseEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QMenu, QStackedWidget

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.resources import get_resource_path
from wwbrowser.core.roots import LIBRARY_ALIAS
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.gui.app.welcome_page import WelcomePage
from wwbrowser.gui.controllers import desktop_integration
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.controllers.event_loop import MainThreadDispatcher
from wwbrowser.gui.controllers.settings import Settings
from wwbrowser.gui.dialogs.file_choosers import choose_directory
from wwbrowser.gui.dialogs.shortcuts import ShortcutsDialog
from wwbrowser.gui.models.task_runner import OperationQueue, TaskGroup
from wwbrowser.gui.widgets.layouts import create_frame, create_vbox, set_properties
from wwbrowser.gui.widgets.notification_bar import NotificationBar
from wwbrowser.gui.widgets.theme import apply_theme

if TYPE_CHECKING:
    from wwbrowser.gui.app.collection_page import CollectionPage
    from wwbrowser.gui.models.model_installer import ModelInstaller
    from wwbrowser.services.isolated_service import IsolatedCollectionService

_PRELOAD_DELAY_MS = 1200


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        set_properties(self, windowTitle="wwbrowser", acceptDrops=True)
        self.setWindowIcon(QIcon(str(get_resource_path("wwbrowser.svg"))))
        self.settings = Settings()
        self._apply_theme()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.action_registry = ActionRegistry(self)
        self.page: CollectionPage | None = None
        self._catalog_error = ""
        self.notification_bar, self.welcome_page = NotificationBar(), WelcomePage(self.action_registry)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome_page)
        layout = create_vbox(self.notification_bar, self._pages, spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(create_frame(layout))
        post = MainThreadDispatcher().post_callback
        self.tasks = TaskGroup(post, self.notification_bar.show_error, OperationQueue(post))
        self._open_runner = self.tasks.create_runner(None, self.welcome_page.show_progress)
        self._preload_runner = self.tasks.create_runner()
        self.welcome_page.directory_selected.connect(self.open_directory)
        self._bind_actions()
        self._show_recent_directories()
        self.welcome_page.setFocus()
        if not self.restoreGeometry(self.settings.get_value("geometry", QByteArray())):
            self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1500, 940)))

    def open_directory(self, path: Path | None, notice: str | None = None) -> None:
        """Open a directory, `LIBRARY_ALIAS`, or the sample for None. For a file, search by it in its folder."""

        def open_service(task: TaskContext) -> IsolatedCollectionService:
            task.report_progress(Stage.OPENING)
            for module_name in ("action_handlers", "organizing_actions"):
                import_module(f"wwbrowser.gui.app.{module_name}")
            from wwbrowser.services.isolated_service import IsolatedCollectionService
            from wwbrowser.services.sample_collection import ensure_sample_collection

            return IsolatedCollectionService(
                query_path.parent if query_path else path or ensure_sample_collection(task)
            )

        query_path = path.absolute() if path and path.is_file() else None
        self.close_directory()
        self._open_runner.submit(open_service, lambda service: self._show_collection(service, query_path, notice))

    def reopen_last_view(self) -> None:
        if view := self.settings.last_view:
            self.open_directory(Path(view.source))

    def close_directory(self) -> None:
        self._open_runner.cancel()
        self.notification_bar.hide()
        if page := self.page:
            self.page = None
            page.shut_down()
            self._pages.removeWidget(page)
            page.deleteLater()
        self.setWindowTitle("wwbrowser")
        self.action_registry.set_enabled(close=False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        if event.source() is None and (desktop_integration.get_local_paths(data) or (self.page and data.hasImage())):
            # Never accept a move action, after which the drag source would delete its file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        paths = desktop_integration.get_local_paths(event.mimeData())
        if self.page and not (paths and paths[0].is_dir()):
            self.page.search_by_mime_data(event.mimeData())
        elif paths:
            self.open_directory(paths[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if name := {Qt.MouseButton.BackButton: "back", Qt.MouseButton.ForwardButton: "forward"}.get(event.button()):
            self.action_registry[name].trigger()

    def closeEvent(self, _event: QCloseEvent) -> None:
        self.settings.set_value("geometry", self.saveGeometry())
        self.hide()
        if not self._open_runner.is_busy:
            self.settings.last_view = self.page.describe_view() if self.page else None
        self.close_directory()
        self.settings.save_settings()
        self.tasks.close()
        self.tasks.write_queue.close()

    def _show_collection(self, service: IsolatedCollectionService, query_path: Path | None, notice: str | None) -> None:
        from wwbrowser.gui.app.action_handlers import ActionHandlers
        from wwbrowser.gui.app.collection_page import CollectionPage
        from wwbrowser.gui.app.organizing_actions import OrganizingActions

        def reopen_directory() -> None:
            if self.page is page:
                for dialog in self.findChildren(QDialog):
                    dialog.reject()
                self.open_directory(directory, service.notice)

        directory, notice = service.roots.single_directory or Path(LIBRARY_ALIAS), notice or service.notice
        self.page = page = CollectionPage(
            service, self.tasks.create_child(), self.action_registry, self.settings, self._model_installer
        )
        ActionHandlers(page, self.action_registry)
        OrganizingActions(page, self.action_registry)
        page.scheduler.context_changed.connect(self._report_catalog_error)
        # The page holds image ids, which a rebuilt index reuses.
        service.on_rebuilt = partial(self.tasks.post, reopen_directory)
        page.search.history_pushed.connect(self.notification_bar.hide)
        self._pages.setCurrentIndex(self._pages.addWidget(page))
        page.setFocus()
        page.scheduler.start()
        if query_path:
            page.search.search_by_input(query_path)
        elif (view := self.settings.last_view) and view.source == str(directory):
            page.search.restore_entry(*view[1:])
        # A view that crashes the program must not return at every start.
        self.settings.last_view = None
        if notice:
            self.notification_bar.show_message(notice)
        self.setWindowTitle(f"{sanitize_text(service.roots.title).replace('[*]', '[*][*]')} – wwbrowser")
        if not service.roots.is_library:
            self.settings.recent_directories = [directory, *self.settings.recent_directories]
        self._show_recent_directories()
        self.action_registry.set_enabled(close=True)
        QTimer.singleShot(_PRELOAD_DELAY_MS, page, lambda: self._preload_runner.submit(_preload_search))

    @cached_property
    def _model_installer(self) -> ModelInstaller:
        from wwbrowser.gui.models.model_installer import ModelInstaller

        installer = ModelInstaller(self.tasks)
        # The request for the model supersedes an earlier choice of method.
        installer.installed.connect(lambda: self.settings.set_value("method", ""))
        return installer

    def _bind_actions(self) -> None:
        self.action_registry.bind_handlers(
            open=lambda: choose_directory(self, "Open a folder of pictures", self.open_directory),
            sample=lambda: self.open_directory(None),
            library=lambda: self.open_directory(Path(LIBRARY_ALIAS)),
            add_folder=lambda: choose_directory(self, "Add a folder to the library", self.add_to_library),
            undo=self._undo_change,
            close=self.close_directory,
            indexes=self._show_indexes,
            quit=self.close,
            keys=lambda: ShortcutsDialog(self).open(),
        )
        self.action_registry.set_enabled(close=False)
        self._recent_menu, appearance_menu, group = QMenu(self), QMenu(self), QActionGroup(self)
        self.action_registry.set_submenu("recent", self._recent_menu)
        self.action_registry.set_submenu("appearance", appearance_menu)
        for name in ("system", "light", "dark"):
            action = group.addAction(appearance_menu.addAction(f"&{name.title()}"))
            set_properties(action, checkable=True, checked=name == self.settings.get_value("appearance", "system"))
            action.triggered.connect(lambda _=False, name=name: self.set_appearance(name))

    def add_to_library(self, directory: Path) -> None:
        def add_directory(_task: TaskContext) -> None:
            from wwbrowser.services.library import add_library_directories

            add_library_directories([directory])

        def show_library(_result: None) -> None:
            if self.page and self.page.service.roots.is_library:
                self.page.scheduler.start()
            else:
                self.open_directory(Path(LIBRARY_ALIAS))

        self.tasks.submit_write(add_directory, show_library)

    def _undo_change(self) -> None:
        def undo_and_describe(task: TaskContext) -> str:
            from wwbrowser.gui.models.organizer import format_undo_result
            from wwbrowser.services.library import undo_operation

            result = undo_operation(task)
            reasons = (f"{path}: {reason}" for path, reason in (result.refused[:3] if result else ()))
            return ". ".join([format_undo_result(result), *reasons])

        if self.page:
            self.page.organizer.undo_change()
        else:
            self.tasks.submit_write(undo_and_describe, self.notification_bar.show_message)

    def _report_catalog_error(self) -> None:
        if self.page and (error := self.page.service.context.user_data.error) != self._catalog_error:
            self._catalog_error = error
            if error:
                self.notification_bar.show_message(error)

    def set_appearance(self, name: str) -> None:
        self.settings.set_value("appearance", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        apply_theme(self.settings.get_value("appearance", "system"))

    def _show_recent_directories(self) -> None:
        directories = self.settings.recent_directories
        self.welcome_page.show_recent_directories(directories)
        self._recent_menu.clear()
        for path in directories:
            self._recent_menu.addAction(sanitize_text(path).replace("&", "&&"), partial(self.open_directory, path))
        self.action_registry.set_enabled(recent=bool(directories))

    def _show_indexes(self) -> None:
        from wwbrowser.gui.dialogs.indexes import IndexesDialog

        IndexesDialog(self, self._release_directory, self.open_directory).open()

    def _release_directory(self, directory: Path) -> None:
        if self.page and (self.page.service.roots.single_directory or Path(LIBRARY_ALIAS)) == directory:
            self.close_directory()
        self.settings.recent_directories = [path for path in self.settings.recent_directories if path != directory]
        self._show_recent_directories()


def _preload_search(_task: TaskContext) -> None:
    """Load the kernels and the modules that the first search needs. The first run compiles the kernels."""
    from wwbrowser.numerics.library_loading import load_libraries
    from wwbrowser.numerics.wald_wolfowitz.statistic import load_kernels

    load_libraries()
    load_kernels()
    import_module("wwbrowser.gui.explanation.plot")
