"""The results of full-size duplicate verification."""

from collections.abc import Mapping

from wwbrowser.core.sqlite import Store


class VerdictStore(Store):
    """A map from file hashes (retained, candidate) to the reason why the candidate is no copy, or "" if it is one."""

    def read_verdicts(self) -> dict[tuple[int, int], str]:
        return {(row[0], row[1]): row[2] for row in self._database.fetch_rows("SELECT * FROM verdicts")}

    def write_verdicts(self, verdicts: Mapping[tuple[int, int], str]) -> None:
        with self._database.open_write_transaction() as connection:
            connection.executemany("REPLACE INTO verdicts VALUES (?, ?, ?)", [(*k, v) for k, v in verdicts.items()])

    def remove_orphans(self) -> None:
        with self._database.open_write_transaction() as connection:
            hashes = "(SELECT file_hash FROM images)"
            connection.execute(f"DELETE FROM verdicts WHERE retained NOT IN {hashes} OR candidate NOT IN {hashes}")
