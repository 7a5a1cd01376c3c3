"""The context menus of the sidebar's items."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QWidget

from wwbrowser.gui.app.export_controller import ExportController
from wwbrowser.gui.dialogs.name_prompt import NamePrompt
from wwbrowser.gui.models.organizer import Organizer
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.sidebar.tree import Node
from wwbrowser.gui.widgets.menus import MenuEntries, show_menu
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.indexes import Kind
from wwbrowser.services.library import add_library_directories, remove_library_directory, set_directory_protection


class SidebarMenus(QObject):
    def __init__(
        self,
        parent: QWidget,
        service: CollectionService,
        search: SearchController,
        organizer: Organizer,
        exporter: ExportController,
    ) -> None:
        super().__init__(parent)
        self._widget, self._service, self._search, self._organizer, self._exporter = (
            parent,
            service,
            search,
            organizer,
            exporter,
        )

    def show_node_menu(self, node: Node, point: QPoint) -> None:
        name, query = node.name or "", self._search.query
        entries: MenuEntries = {}
        if node.scope and query.is_ranked:
            entries["Search only here"] = lambda: self._search.submit_query(replace(query, scope=node.scope))
        if node.kind is Kind.ALBUM:
            entries["More like these"] = lambda: self._search.search_like_album(name)
            entries |= self._list_export_entries(name)
        if kind := node.kind:
            rename_item = partial(self._service.annotations.rename_item, kind, name)

            def submit_rename(new_name: str | None) -> None:
                if kind is Kind.ALBUM and self._organizer.target_album == name:
                    self._organizer.target_album = new_name
                if node.scope and query.scope == node.scope:
                    self._search.list_images(Node(kind, new_name).scope)
                self._organizer.submit_edit(partial(rename_item, new_name))

            entries["Rename…"] = lambda: NamePrompt(self._widget, "Rename", "New name", submit_rename, name).open()
            entries["Delete"] = partial(submit_rename, None)
        elif name or self._service.roots.single_directory:
            entries |= self._list_directory_entries(self._service.roots / name)
        show_menu(self._widget, entries, point)

    def show_export_menu(self, album: str, point: QPoint) -> None:
        show_menu(self._widget, self._list_export_entries(album), point)

    def _list_export_entries(self, album: str) -> MenuEntries:
        return {
            "Copy in order to a folder…": partial(self._exporter.copy_album, album),
            "Contact sheet…": partial(self._exporter.export_album_sheet, album),
        }

    def _list_directory_entries(self, directory: Path) -> MenuEntries:
        def submit_change(change: Callable[[], object], description: str) -> Callable[[], object]:
            def change_and_describe() -> str:
                change()
                return description

            return partial(self._organizer.submit_edit, change_and_describe, affects_files=True)

        roots, user_data = self._service.roots, self._service.context.user_data
        is_protected = directory.resolve() in user_data.list_directories(Kind.PROTECTED_DIRECTORY)
        verb = "Stop protecting" if is_protected else "Protect"
        title = verb if is_protected else "Protect from trash and moves"
        entries = {
            title: submit_change(partial(set_directory_protection, directory, not is_protected), f"{verb} {directory}")
        }
        if not roots.is_library:
            entries["Add to the library"] = submit_change(
                partial(add_library_directories, [directory]), f"Add {directory} to the library"
            )
        elif directory in roots.directories:
            entries["Remove from the library"] = submit_change(
                partial(remove_library_directory, directory), f"Remove {directory} from the library"
            )
        return entries
