"""Read-only tables."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.gui.widgets.layouts import set_properties

_COLUMN_PADDING_PX, _MAX_COLUMN_WIDTH_PX = 18, 440


def create_table(*column_titles: str) -> QTreeWidget:
    view = set_properties(QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True)
    view.setHeaderLabels(column_titles)
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    return view


def fill_table(view: QTreeWidget, rows: Iterable[Sequence[object]]) -> None:
    view.clear()
    view.addTopLevelItems([QTreeWidgetItem([sanitize_text(cell) for cell in row]) for row in rows])
    for column in range(view.columnCount() - 1):  # The last column stretches.
        content_width_px = max(view.sizeHintForColumn(column), view.header().sectionSizeHint(column))
        view.setColumnWidth(column, min(content_width_px + _COLUMN_PADDING_PX, _MAX_COLUMN_WIDTH_PX))
