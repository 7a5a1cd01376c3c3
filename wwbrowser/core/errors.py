"""User-facing exceptions. Each message names the offending value and the cause."""

import os


class WWBrowserError(Exception):
    """The base class of every error that the window and the command line show as a plain message."""


class InputError(WWBrowserError, ValueError):
    """An invalid argument."""


class PictureError(WWBrowserError, OSError):
    """A file that cannot be read as an image."""

    def __init__(self, path: str | os.PathLike[str], reason: str, is_transient: bool = False) -> None:
        super().__init__(f"{os.fspath(path)}: {reason}")
        self.path = path
        self.reason = reason
        self.is_transient = is_transient
        """Whether the cause is external to the file, so that a retry may succeed."""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.path, self.reason, self.is_transient)


class DirectoryError(WWBrowserError, OSError):
    """An image directory that cannot be opened."""


class OutputError(WWBrowserError, OSError):
    """An output file that cannot be written."""


class StorageError(WWBrowserError):
    """An index that cannot be read or written."""


class MissingDependencyError(WWBrowserError):
    """A model that a method requires is absent or unusable."""


class CancelledError(WWBrowserError):
    """An operation was stopped through its cancellation token."""


class CorruptIndexError(StorageError):
    """An index file that is not a valid database."""


class StaleSnapshotError(StorageError):
    """An image was removed from the index after the snapshot in use was loaded."""
