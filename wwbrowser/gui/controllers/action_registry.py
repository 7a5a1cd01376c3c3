"""The declarative table of actions, from which the menus, the buttons and the shortcut list are built."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from wwbrowser.gui.widgets.theme import create_icon


class ActionSpec(NamedTuple):
    name: str
    text: str
    shortcuts: tuple[str, ...] = ()
    icon_name: str = ""
    button_text: str = ""

    @property
    def title(self) -> str:
        return self.text.partition("\t")[0].replace("&", "").rstrip("…")

    @property
    def shortcut_text(self) -> str:
        """The first shortcut, or else the key after the tab in `text`, which the focused widget handles itself."""
        if self.shortcuts:
            return QKeySequence(self.shortcuts[0]).toString(QKeySequence.SequenceFormat.NativeText)
        return self.text.partition("\t")[2]


_SEPARATOR = ActionSpec("", "")
MENUS = {
    "&File": (
        ActionSpec("open", "&Open folder…", ("Ctrl+O",), "folder", "Open"),
        ActionSpec("recent", "Open &recent"),
        ActionSpec("library", "Open the librar&y", ("Ctrl+L",)),
        ActionSpec("add_folder", "&Add a folder to the library…"),
        ActionSpec("sample", "Open the &sample collection"),
        ActionSpec("close", "&Close folder", ("Ctrl+W",)),
        _SEPARATOR,
        ActionSpec("export", "&Export"),
        ActionSpec("import_catalog", "I&mport ratings, tags and albums…"),
        _SEPARATOR,
        ActionSpec("rescan", "&Look for changes", ("F5",)),
        ActionSpec("stop", "S&top indexing", ("Ctrl+.",), button_text="Stop"),
        ActionSpec("skipped", "S&kipped files…"),
        ActionSpec("indexes", "&Indexes…"),
        _SEPARATOR,
        ActionSpec("quit", "&Quit", ("Ctrl+Q",)),
    ),
    "&Edit": (
        ActionSpec("undo", "&Undo", ("Ctrl+Z",), button_text="Undo"),
        _SEPARATOR,
        ActionSpec("new_album", "&New album…", ("Ctrl+N",)),
        ActionSpec("earlier", "Move &earlier in the album", ("Ctrl+[",)),
        ActionSpec("later", "Move &later in the album", ("Ctrl+]",)),
        _SEPARATOR,
        ActionSpec("sidecars", "&Write ratings and tags to sidecars…"),
    ),
    "&Search": (
        ActionSpec("open_query", "Search by a picture &file…", ("Ctrl+Shift+O",), "picture_search"),
        ActionSpec("paste", "Search by the clip&board", ("Ctrl+V",)),
        ActionSpec("colours", "Search by &colours", ("Ctrl+K",), "palette"),
        _SEPARATOR,
        ActionSpec("back", "&Back", ("Alt+Left", "Back"), "back"),
        ActionSpec("forward", "For&ward", ("Alt+Right", "Forward"), "forward"),
        ActionSpec("clear", "C&lear the query", ("Esc",), "close"),
        _SEPARATOR,
        ActionSpec("method", "&Match by…", ("Ctrl+M",)),
        ActionSpec("find", "Search by words or &name", ("Ctrl+F",)),
        ActionSpec("filters", "More fil&ters", ("Ctrl+Shift+L",), "filter"),
        ActionSpec("save_search", "&Save this search…", ("Ctrl+S",)),
    ),
    "&Picture": (
        ActionSpec("search", "Find &similar\tEnter"),
        ActionSpec("more", "&More like this", ("M",)),
        ActionSpec("less", "&Less like this", ("L",)),
        ActionSpec("view", "&View\tSpace"),
        _SEPARATOR,
        ActionSpec("mark", "Mar&k"),
        ActionSpec("tag", "Add a ta&g", ("T",)),
        ActionSpec("to_album", "Add to the &album", ("A",)),
        ActionSpec("choose_album", "Add to anot&her album…", ("Shift+A",)),
        ActionSpec("from_album", "&Remove from this album", ("Backspace",)),
        ActionSpec("burst", "Open or fold its &burst", ("B",)),
        _SEPARATOR,
        ActionSpec("open_file", "&Open in another program", ("Ctrl+Return",)),
        ActionSpec("reveal", "Show in &folder", ("Ctrl+Shift+F",)),
        ActionSpec("copy_path", "Copy &path", ("Ctrl+Shift+C",)),
        ActionSpec("copy", "&Copy", ("Ctrl+C",)),
        ActionSpec("copy_to", "Copy &to a folder…", ("Ctrl+Shift+S",)),
        ActionSpec("move_to", "Mov&e to a folder…", ("Ctrl+Shift+M",)),
        ActionSpec("trash", "Move to the trash…", ("Del",)),
    ),
    "&Tools": (
        ActionSpec("duplicates", "&Duplicates…", ("Ctrl+D",)),
        ActionSpec("unusual", "Least like &any other", ("Ctrl+U",)),
        ActionSpec("misfiled", "Least like their own &subfolder", ("Ctrl+Shift+U",)),
        ActionSpec("labels", "Check &labels…", ("Ctrl+Shift+K",)),
        _SEPARATOR,
        ActionSpec("compare", "&Compare methods on this query…", ("Ctrl+J",)),
        ActionSpec("evaluate", "&Evaluate methods…"),
    ),
    "&View": (
        ActionSpec("show_browse", "Br&owse", ("G", "F2")),
        ActionSpec("show_map", "&Map", ("K", "F3")),
        ActionSpec("show_explain", "&Explain", ("E", "F4")),
        ActionSpec("full_screen", "&Full-screen viewer", ("F11",)),
        _SEPARATOR,
        ActionSpec("larger", "&Larger thumbnails", ("Ctrl++", "Ctrl+=")),
        ActionSpec("smaller", "&Smaller thumbnails", ("Ctrl+-",)),
        _SEPARATOR,
        ActionSpec("sidebar", "Side&bar", ("F9",), "sidebar"),
        ActionSpec("appearance", "&Appearance"),
        ActionSpec("reset_layout", "&Reset the layout"),
    ),
    "&Help": (ActionSpec("keys", "&Keys and gestures", ("F1",)),),
}
SUBMENUS = {
    "export": (
        ActionSpec("export_results", "&Results as a table…", ("Ctrl+E",)),
        ActionSpec("export_sheet", "&Contact sheet…"),
        ActionSpec("export_map", "&Map…"),
        ActionSpec("export_tree", "&Explanation…"),
        ActionSpec("export_catalog", "&All ratings, tags and albums…"),
    ),
    "mark": (
        *(ActionSpec(f"rate_{count}", f"{count} star{'s' * (count > 1)}", (str(count),)) for count in range(1, 6)),
        ActionSpec("rate_0", "&No stars", ("0",)),
        ActionSpec("pick", "&Pick", ("P",)),
        ActionSpec("reject", "&Reject", ("X",)),
        ActionSpec("unflag", "&Unflag", ("U",)),
        ActionSpec("pick_from_burst", "Pick, and reject the rest of its &burst", ("Shift+P",)),
        ActionSpec("keep", "Mark to &stay, or unmark"),
    ),
}


class ActionRegistry:
    """The window's actions by name. An action can be enabled only while it has a handler or a submenu."""

    def __init__(self, window: QMainWindow) -> None:
        self._actions: dict[str, QAction] = {}
        self._handlers: dict[str, Callable[[], object]] = {}
        self.menus: dict[str, QMenu] = {}
        for title, specs in MENUS.items():
            menu = self.menus[title.replace("&", "")] = window.menuBar().addMenu(title)
            for spec in specs:
                if spec is _SEPARATOR:
                    menu.addSeparator()
                else:
                    menu.addAction(self._create_action(spec, window))
        for name, specs in SUBMENUS.items():
            submenu = QMenu(window)
            submenu.addActions([self._create_action(spec, window) for spec in specs])
            self.set_submenu(name, submenu)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind_handlers(self, **handlers: Callable[[], object]) -> None:
        self._handlers |= handlers
        self.set_enabled(**dict.fromkeys(handlers, True))

    def unbind_handlers(self, *names: str) -> None:
        for name in names:
            del self._handlers[name]
            self[name].setEnabled(False)

    def set_enabled(self, **states: bool) -> None:
        for name, is_enabled in states.items():
            self._actions[name].setEnabled(is_enabled and (name in self._handlers or bool(self[name].menu())))

    def set_submenu(self, name: str, menu: QMenu) -> None:
        self[name].setMenu(menu)
        self[name].setEnabled(True)

    def _create_action(self, spec: ActionSpec, window: QMainWindow) -> QAction:
        action = self._actions[spec.name] = QAction(spec.text, window, enabled=False)
        action.setShortcuts([QKeySequence(shortcut) for shortcut in spec.shortcuts])
        action.setToolTip(f"{spec.title} ({spec.shortcut_text})" if spec.shortcuts else spec.title)
        action.setIconVisibleInMenu(False)
        action.setIconText(spec.button_text)
        if spec.icon_name:
            action.setIcon(create_icon(spec.icon_name))
        # So that the shortcut also works while the menu bar is hidden.
        window.addAction(action)
        action.triggered.connect(lambda: self._handlers[spec.name]())
        return action
