"""The public `Library`."""

from wwbrowser.api.collection import Collection
from wwbrowser.core.roots import Roots
from wwbrowser.services.library import UserPath, add_library_directories, remove_library_directory


class Library(Collection):
    """The user's one collection whose folders can be added and removed."""

    def __init__(self) -> None:
        super().__init__(Roots(is_library=True))
        self.service.load_context()

    def add_folder(self, folder: UserPath) -> None:
        """A folder inside one of the library's adds nothing, and one above some replaces them."""
        add_library_directories([folder])

    def remove_folder(self, folder: UserPath) -> None:
        """Its pictures stay, and so do their ratings, tags and albums."""
        remove_library_directory(folder)


def open_library() -> Library:
    return Library()
