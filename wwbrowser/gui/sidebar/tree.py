"""The sidebar's tree. A click lists an item's images, and a drop from the grid adds to an album or a tag."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.models.organizer import Organizer
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.sidebar.content import SidebarContent, build_content
from wwbrowser.gui.widgets.labels import format_tooltip
from wwbrowser.gui.widgets.layouts import set_properties
from wwbrowser.gui.widgets.theme import create_icon, get_theme
from wwbrowser.search.filters import DirectoryFilter, Filter
from wwbrowser.search.metadata_filters import AlbumFilter, TagFilter
from wwbrowser.services.indexes import Annotations, Kind

_SECTIONS = {
    Kind.ALBUM: ("Albums", "album", "Add with A"),
    Kind.TAG: ("Tags", "tag", "Add with T"),
    Kind.SEARCH: ("Searches", "search", "Ctrl+S saves"),
}
_MAX_CHILD_COUNT = 3000


class Node(NamedTuple):
    kind: Kind | None
    """None for a directory."""
    name: str | None
    """A relative directory, or an item's name. None for the heading of a section."""

    @property
    def scope(self) -> Filter | None:
        filter_types: dict[Kind | None, Callable[[str], Filter]] = {
            None: DirectoryFilter,
            Kind.ALBUM: AlbumFilter,
            Kind.TAG: TagFilter,
        }
        return filter_types[self.kind](self.name) if self.name and self.kind in filter_types else None


class _Item(QTreeWidgetItem):
    def __init__(
        self, parent: QTreeWidget | QTreeWidgetItem, node: Node, text: str, icon_name: str = "", note: object = ""
    ) -> None:
        super().__init__(parent, [sanitize_text(text), f"{note:,}" if isinstance(note, int) else str(note or "")])
        self.node = node
        self.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setForeground(1, QColor(get_theme().faint).darker(115))
        if icon_name:
            self.setIcon(0, create_icon(icon_name))
            self.setToolTip(0, format_tooltip(node.name or text))


class Sidebar(QTreeWidget):
    add_requested = Signal(object)
    """The + of a section was clicked. The argument is its `Node.kind`."""
    menu_requested = Signal(object, QPoint)
    """The arguments are a `Node` and a global point."""

    def __init__(
        self, search: SearchController, scheduler: IndexScheduler, organizer: Organizer, tasks: TaskGroup
    ) -> None:
        super().__init__()
        set_properties(self, objectName="sidebar", accessibleName="Folders, albums, tags and searches", columnCount=2)
        set_properties(self, headerHidden=True, frameShape=QFrame.Shape.NoFrame, indentation=12, minimumWidth=130)
        set_properties(
            self, uniformRowHeights=True, acceptDrops=True, iconSize=QSize(16, 16), expandsOnDoubleClick=False
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._search, self._scheduler, self._organizer, self._runner = (
            search,
            scheduler,
            organizer,
            tasks.create_runner(),
        )
        self.content: SidebarContent | None = None
        self.items_by_node: dict[Node, _Item] = {}
        self._annotations: Annotations | None = None
        self._offline_paths: list[Path] = []
        self._expanded_nodes = {Node(None, ""), *(Node(kind, None) for kind in _SECTIONS)}
        self.itemExpanded.connect(self._on_expanded)
        self.itemCollapsed.connect(lambda item: self._expanded_nodes.discard(item.node))
        self.itemClicked.connect(self._on_activated)
        self.customContextMenuRequested.connect(self._on_menu_requested)
        search.results_changed.connect(self._reload_content)
        search.query_changed.connect(self._select_scope)
        scheduler.changed.connect(self._on_scheduler_changed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and isinstance(
            item := self.currentItem(), _Item
        ):
            self._on_activated(item, 0)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # A right click must not select an item that the grid does not show.
        if event.button() == Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.source() is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        item = self._find_drop_item(event)
        event.setAccepted(item is not None)
        if item:
            self.setCurrentItem(item)

    def dragLeaveEvent(self, _event: QDragLeaveEvent) -> None:
        self._select_scope()

    def dropEvent(self, event: QDropEvent) -> None:
        if (item := self._find_drop_item(event)) and (name := item.node.name):
            if item.node.kind is Kind.ALBUM:
                self._organizer.add_to_album(name)
            else:
                self._organizer.change_tags([name])
            event.accept()
        self._select_scope()

    def _find_drop_item(self, event: QDropEvent) -> _Item | None:
        item = self.itemAt(event.position().toPoint())
        return item if isinstance(item, _Item) and item.node.name and item.node.kind in (Kind.ALBUM, Kind.TAG) else None

    def _reload_content(self) -> None:
        if (annotations := self._search.ranking.annotations) is not self._annotations:
            self._annotations = annotations
            self._runner.submit(lambda _: build_content(annotations), self._on_content_built)

    def _on_content_built(self, content: SidebarContent) -> None:
        if content != self.content:
            self.content = content
            self._rebuild_items()

    def _on_scheduler_changed(self) -> None:
        if (offline_paths := self._scheduler.report.offline if self._scheduler.report else []) != self._offline_paths:
            self._offline_paths = offline_paths
            self._rebuild_items()

    def _rebuild_items(self) -> None:
        if not (content := self.content):
            return
        scroll_offset, self.items_by_node = self.verticalScrollBar().value(), {}
        self.clear()
        top_item = self._add_item(
            self,
            Node(None, ""),
            content.roots.title,
            "",
            "+" if content.roots.is_library else content.directory_counts[""],
        )
        top_item.setToolTip(1, "Add a folder" if content.roots.is_library else "")
        for kind, (title, icon_name, hint) in _SECTIONS.items():
            heading = self._add_item(self, Node(kind, None), title, "", "+" * (kind is not Kind.TAG))
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for name, count in list(content.item_counts[kind].items())[:_MAX_CHILD_COUNT]:
                self._add_item(heading, Node(kind, name), name, icon_name, count)
            if not heading.childCount():
                QTreeWidgetItem(heading, [hint]).setFlags(Qt.ItemFlag.NoItemFlags)
        for item in list(self.items_by_node.values()):
            if not item.parent():
                font = item.font(0)
                font.setBold(True)
                item.setFont(0, font)
                item.setExpanded(item.node in self._expanded_nodes)
        self._on_expanded(top_item, is_by_user=False)
        self._select_scope()
        self.verticalScrollBar().setValue(scroll_offset)

    def _add_item(
        self, parent: QTreeWidget | QTreeWidgetItem, node: Node, text: str, icon_name: str, note: object
    ) -> _Item:
        item = self.items_by_node[node] = _Item(parent, node, text, icon_name, note)
        return item

    def _on_expanded(self, item: _Item, *, is_by_user: bool = True) -> None:
        """Create a directory's children, so that only the visible part of a large tree exists."""
        if is_by_user:
            self._expanded_nodes.add(item.node)
        if not (content := self.content) or item.node.kind or item.childCount():
            return
        for directory in content.subdirectories.get(item.node.name or "", ())[:_MAX_CHILD_COUNT]:
            path = content.roots / directory
            note = "offline" if path in self._offline_paths else content.directory_counts[directory]
            icon_name = "lock" if path in content.protected_directories else "folder"
            child = self._add_item(item, Node(None, directory), directory.rpartition("/")[2], icon_name, note)
            child.setToolTip(0, format_tooltip(path))
            if directory in content.subdirectories:
                child.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
                child.setExpanded(child.node in self._expanded_nodes)

    def _select_scope(self) -> None:
        query = self._search.query
        items = (
            item
            for node, item in self.items_by_node.items()
            if node.scope == query.scope and (node.scope or node.name == "")
        )
        if (item := next(items, None)) and not query.is_ranked:
            self.setCurrentItem(item)
        else:
            self.clearSelection()

    def _on_activated(self, item: QTreeWidgetItem, column: int) -> None:
        if not isinstance(item, _Item):
            return
        if item.text(column) == "+" and column:
            self.add_requested.emit(item.node.kind)
        elif item.node.name is None:
            item.setExpanded(not item.isExpanded())
        elif item.node.kind is Kind.SEARCH:
            self._search.run_saved_search(item.node.name)
        else:
            if item.node.kind is Kind.ALBUM:
                self._organizer.target_album = item.node.name
            self._search.list_images(item.node.scope)
        self._select_scope()

    def _on_menu_requested(self, point: QPoint) -> None:
        if isinstance(item := self.itemAt(point), _Item) and item.node.name is not None:
            self.menu_requested.emit(item.node, self.viewport().mapToGlobal(point))
