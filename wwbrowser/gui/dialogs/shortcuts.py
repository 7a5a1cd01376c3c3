"""The dialog that lists keyboard shortcuts and mouse gestures."""

from PySide6.QtWidgets import QWidget

from wwbrowser.gui.controllers.action_registry import MENUS, SUBMENUS
from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.widgets.tables import create_table, fill_table

_GESTURES = (
    ("Move in the grid", "Arrows, Home, End, Page Up, Page Down"),
    ("Select several", "Shift or Ctrl with a click; Shift with arrows"),
    ("Search for a part", "Drag on the query, or with Shift in the viewer"),
    ("Take pictures elsewhere", "Drag them out of the grid"),
    ("Add to an album or a tag; reorder an album", "Drag onto it in the sidebar; drag within the grid"),
    ("Go to the next panel", "Tab"),
    ("Map: select", "Click a name; lasso with Shift; Ctrl adds"),
    ("Map: pan", "Drag, or arrows"),
    ("Map: zoom", "Wheel, pinch, or + and −; 0 shows all"),
    ("Map: find similar", "Click; Enter for the picture in the middle"),
    ("Explain: any two pictures", "Select both, with Ctrl"),
    ("Explain: the steps of the test", "Page Down and Page Up"),
    ("Explain: go through the links", "Point at them; or Tab to the pictures, then arrows"),
    ("Explain: one block's pixel cloud", "Click the block, with a block method"),
    ("Tree: zoom and pan", "Wheel and drag; a double click shows all"),
    ("Viewer: zoom", "Wheel, pinch, or + and −; Z or a click for actual size"),
    ("Viewer: pan", "Drag, or Shift with arrows"),
    ("Viewer: side by side", "Select two to four and press Space; or C"),
    ("Viewer: flip to the query", "Q"),
    ("Viewer: full screen, histogram, filmstrip", "F, H, S"),
)


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Keys and gestures")
        specs = [spec for menu in (*MENUS.values(), *SUBMENUS.values()) for spec in menu if spec.shortcut_text]
        shortcut_table = create_table("To", "Use")
        fill_table(shortcut_table, [*((spec.title, spec.shortcut_text) for spec in specs), *_GESTURES])
        self.build_layout(shortcut_table)
        self.resize(660, 620)
