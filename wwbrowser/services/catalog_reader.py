"""A collection's view of the catalog. Searching goes on without one that is absent or unusable."""

import logging
from contextlib import suppress

from wwbrowser.catalog.catalog import Catalog
from wwbrowser.catalog.database import get_catalog_path
from wwbrowser.catalog.user_data import UserData
from wwbrowser.core.errors import StorageError
from wwbrowser.fileops.operation import reconcile_journal
from wwbrowser.index.snapshot import IndexSnapshot


class CatalogReader:
    """The caller serializes the calls."""

    def __init__(self) -> None:
        self._catalog: Catalog | None = None
        self._user_data = UserData()
        self._linked_revisions: tuple[int, int] | None = None

    def close(self) -> None:
        if self._catalog:
            self._catalog.close()
            self._catalog = None

    def load_user_data(self) -> UserData:
        """Return the same object as long as the catalog has not changed."""
        try:
            if not self._catalog and get_catalog_path().exists():
                self._catalog = Catalog()
                # A full disk must not hide the data. The next operation reconciles again.
                with suppress(StorageError):
                    reconcile_journal(self._catalog.journal)
            if self._catalog and self._catalog.get_revision() != self._user_data.revision:
                self._user_data = self._catalog.load_user_data()
        except StorageError as error:
            self.close()
            if str(error) != self._user_data.error:
                logging.getLogger("wwbrowser").warning("%s", error)
                self._user_data = UserData(error=str(error))
        return self._user_data

    def relink_entries(self, snapshot: IndexSnapshot) -> None:
        revisions = snapshot.revision, self.load_user_data().revision
        if self._catalog and revisions != self._linked_revisions:
            # The locations then stay as they are, and the next update tries again.
            with suppress(StorageError):
                self._catalog.relink_entries(snapshot)
                self._linked_revisions = revisions
