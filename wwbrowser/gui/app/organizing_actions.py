"""The handlers and the enabled states of the actions that change the user's data or move files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from wwbrowser.core.formatting import format_count
from wwbrowser.gui.app.collection_page import CollectionPage
from wwbrowser.gui.app.sidebar_menus import SidebarMenus
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.dialogs.file_choosers import choose_catalog_file, choose_directory
from wwbrowser.gui.dialogs.name_prompt import NamePrompt
from wwbrowser.gui.dialogs.skipped_files import SkippedFilesDialog
from wwbrowser.gui.models.organizer import Refusals
from wwbrowser.gui.widgets.confirmation import confirm_action
from wwbrowser.services.indexes import Kind
from wwbrowser.services.library import import_catalog


class OrganizingActions(QObject):
    def __init__(self, page: CollectionPage, actions: ActionRegistry) -> None:
        super().__init__(page)
        self._page, self._actions, self._organizer = page, actions, page.organizer
        self._selection_handlers = self._create_selection_handlers()
        actions.bind_handlers(**(handlers := self._selection_handlers | self._create_other_handlers()))
        page.closing.connect(partial(actions.unbind_handlers, *handlers))
        menus = SidebarMenus(page, page.service, page.search, page.organizer, page.exporter)
        page.sidebar.menu_requested.connect(menus.show_node_menu)
        page.header.album_export_requested.connect(menus.show_export_menu)
        additions = {None: "add_folder", Kind.ALBUM: "new_album", Kind.SEARCH: "save_search"}
        page.sidebar.add_requested.connect(lambda kind: actions[additions[kind]].trigger())
        page.organizer.refused.connect(self._show_refusals)
        for signal in (page.search.query_changed, page.selection.changed):
            signal.connect(self._update_enabled_states)
        self._update_enabled_states()

    def _create_selection_handlers(self) -> dict[str, Callable[[], object]]:
        page, organizer = self._page, self._organizer
        return {
            **{f"rate_{rating}": partial(organizer.set_rating, rating) for rating in range(6)},
            "pick": partial(organizer.set_flag, "pick"),
            "reject": partial(organizer.set_flag, "reject"),
            "unflag": partial(organizer.set_flag, "none"),
            "pick_from_burst": organizer.pick_from_burst,
            "keep": organizer.toggle_keep,
            "tag": page.focus_tag_edit,
            "to_album": self._add_to_target_album,
            "choose_album": self._choose_album,
            "from_album": organizer.remove_from_album,
            "earlier": partial(organizer.shift_in_album, -1),
            "later": partial(organizer.shift_in_album, 1),
            "burst": page.search.toggle_burst,
            "move_to": self._choose_move_directory,
            "trash": self._confirm_trash,
        }

    def _create_other_handlers(self) -> dict[str, Callable[[], object]]:
        page = self._page
        return {
            "new_album": lambda: NamePrompt(page, "New album", "Name", self._organizer.create_album).open(),
            "save_search": self._save_search,
            "sidecars": self._confirm_sidecars,
            "export_catalog": page.exporter.export_catalog,
            "import_catalog": partial(choose_catalog_file, page, self._import_catalog),
            "labels": self._show_labels,
            "sidebar": page.workspace.toggle_sidebar,
        }

    def _update_enabled_states(self) -> None:
        organizer, has_selection = self._organizer, self._page.selection.current_id is not None
        states = dict.fromkeys(self._selection_handlers, True) | {
            "from_album": organizer.shown_album is not None,
            "earlier": organizer.can_reorder,
            "later": organizer.can_reorder,
            "burst": not self._page.search.query.is_ranked,
        }
        self._actions.set_enabled(**{name: has_selection and is_enabled for name, is_enabled in states.items()})

    def _list_albums(self) -> list[str]:
        return self._page.service.context.user_data.list_names(Kind.ALBUM)

    def _add_to_target_album(self) -> None:
        name = self._organizer.target_album
        # A new album may still be on the write queue.
        if name and (self._page.is_writing or name.casefold() in map(str.casefold, self._list_albums())):
            self._organizer.add_to_album(name)
        else:
            self._choose_album()

    def _choose_album(self) -> None:
        albums = self._list_albums()
        label = "Choose an album, or name a new one" if albums else "Name a new album"
        NamePrompt(
            self._page,
            "Add to an album",
            f"{label}. The key A then adds to it.",
            self._organizer.add_to_album,
            "",
            albums,
        ).open()

    def _save_search(self) -> None:
        query, annotations = self._page.search.query, self._page.service.annotations

        def submit_search(name: str) -> None:
            self._organizer.submit_edit(partial(annotations.save_search, name, query))

        NamePrompt(self._page, "Save this search", "Name", submit_search, getattr(query, "text", "")).open()

    def _choose_move_directory(self) -> None:
        image_ids = self._page.selection.image_ids
        title = f"Move {format_count(len(image_ids), 'picture')} to"
        choose_directory(
            self._page, title, lambda directory: self._organizer.move_images(image_ids, directory.resolve())
        )

    def _confirm_trash(self) -> None:
        image_ids = self._page.selection.image_ids
        question = f"Move {format_count(len(image_ids), 'picture')} to the trash?"
        detail = "Sidecars and videos go with their pictures. Ctrl+Z brings them back."
        confirm_action(
            self._page, question, detail, "Move to trash", partial(self._organizer.move_images, image_ids, None)
        )

    def _confirm_sidecars(self) -> None:
        image_ids = self._page.selection.image_ids if len(self._page.selection.image_ids) > 1 else None
        subject = f"the {len(image_ids):,} selected pictures" if image_ids else "all pictures here"
        detail = "This creates or edits XMP files beside the pictures, for other programs.\nAll else in them is kept."
        question = f"Write your ratings and tags of {subject} to sidecars?"
        confirm_action(
            self._page, question, detail, "Write sidecars", partial(self._organizer.write_sidecars, image_ids)
        )

    def _import_catalog(self, path: Path) -> None:
        self._organizer.submit_edit(
            lambda: f"Import the data of {format_count(import_catalog(path), 'picture')}", affects_files=True
        )

    def _show_labels(self) -> None:
        from wwbrowser.gui.labels.dialog import LabelsDialog

        LabelsDialog(self._page, self._page.service, self._page.scheduler, self._page.thumbnails).open()

    def _show_refusals(self, summary: str, refusals: Refusals) -> None:
        SkippedFilesDialog(
            self._page, "Left as they are", f"{summary}. These were left:", self._page.service.roots, refusals
        ).open()
