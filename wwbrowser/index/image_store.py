"""The tables of images, thumbnails, unreadable files and directories."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from wwbrowser.core.roots import Roots
from wwbrowser.core.sqlite import Store
from wwbrowser.core.typing import AssetId, ImageId
from wwbrowser.imaging.metadata.details import FileDetails
from wwbrowser.index.details_store import DetailsStore, write_details
from wwbrowser.index.file_records import (
    CaptureTime,
    DescribedFile,
    ExtractedImage,
    FailedFile,
    FileRecord,
    FileStat,
    IndexedFile,
    MatchedFile,
    StoredDetails,
)
from wwbrowser.index.metadata_store import increment_revision, read_roots, write_roots
from wwbrowser.index.snapshot import get_path_sort_key

type Change = Literal["added", "changed", "moved", "removed", "unchanged"]

_STAT_COLUMNS = "file_size, mtime_ns, ctime_ns, inode"


class ImageStore(Store):
    """The file tables. Paths are relative to the roots, with forward slashes, and are stored as bytes."""

    def count_images(self) -> int:
        return self._database.fetch_value("SELECT count(*) FROM images")

    def has_outdated_images(self) -> bool:
        return bool(self._database.fetch_value("SELECT 1 FROM images WHERE is_outdated LIMIT 1"))

    def get_max_image_id(self) -> int:
        return self._database.fetch_value("SELECT max(id) FROM images") or 0

    def read_indexed_files(self, directories: Iterable[str] | None = None) -> dict[str, IndexedFile]:
        """Return all files, or those directly in `directories`."""
        query = f"SELECT path, id, file_hash, iif(is_outdated, pixel_hash, NULL), sidecar_state, {_STAT_COLUMNS}"
        query += " FROM images"
        rows = self._database.fetch_rows(query) if directories is None else []
        for directory in directories or ():
            # In byte order, 0 follows the slash.
            low, high = (os.fsencode(directory) + end for end in (b"/", b"0")) if directory else (b"", b"\xff" * 256)
            condition = "path > ?1 AND path < ?2 AND NOT instr(substr(path, length(?1) + 1), x'2f')"
            rows += self._database.fetch_rows(f"{query} WHERE {condition}", low, high)
        return {os.fsdecode(row[0]): IndexedFile(row[1], FileStat._make(row[5:]), *row[2:5]) for row in rows}

    def read_stat(self, image_id: ImageId) -> FileStat | None:
        rows = self._database.fetch_rows(f"SELECT {_STAT_COLUMNS} FROM images WHERE id = ?", image_id)
        return FileStat._make(rows[0]) if rows else None

    def read_failed_files(self) -> dict[str, FailedFile]:
        rows = self._database.fetch_rows(f"SELECT path, reason, retry_at, {_STAT_COLUMNS} FROM failed_files")
        return {(path := os.fsdecode(row[0])): FailedFile(path, FileStat._make(row[3:]), *row[1:3]) for row in rows}

    def read_directory_inodes(self) -> dict[str, int]:
        return {os.fsdecode(path): inode for path, inode in self._database.fetch_rows("SELECT * FROM directories")}

    def read_thumbnail_jpeg(self, image_id: ImageId) -> bytes | None:
        return self._database.fetch_value("SELECT jpeg FROM thumbnails WHERE image_id = ?", image_id)

    def read_whole_images(self, paths: Iterable[str]) -> list[ExtractedImage]:
        """Return all that is stored of the images at those of `paths` that are indexed."""
        query = (
            f"SELECT id, {_STAT_COLUMNS}, file_hash, pixel_hash, width, height, capture_time, capture_time_utc, "
            "mean_colour, jpeg, sidecar_state, is_outdated FROM images JOIN thumbnails ON image_id = id WHERE path = ?"
        )
        images = []
        with self._database.open_read_transaction() as connection:
            rows = {path: row for path in paths for row in connection.execute(query, [os.fsencode(path)])}
            details = DetailsStore(self._database).read_details([row[0] for row in rows.values()])
            for path, row in rows.items():
                descriptors = dict(connection.execute("SELECT key, data FROM descriptors WHERE image_id = ?", row[:1]))
                stored = None if row[13] is None else StoredDetails(details.get(row[0], FileDetails()), row[13])
                attributes: list[Any] = [*row[5:9], CaptureTime(*row[9:11]), *row[11:13], descriptors, stored]
                attributes.append(bool(row[14]))
                images.append(ExtractedImage(path, FileStat._make(row[1:5]), *attributes))
        return images

    def write_records(self, records: Iterable[FileRecord]) -> Counter[str]:
        """Store the records in one transaction, and count each kind of `Change`."""
        with self._database.open_write_transaction() as connection:
            increment_revision(connection)
            return Counter(_write_record(connection, record) for record in records)

    def remove_images(self, image_ids: Sequence[ImageId], failed_paths: Sequence[str] = ()) -> int:
        """Delete images and failure records, and return the number of deleted images."""
        with self._database.open_write_transaction() as connection:
            increment_revision(connection)
            connection.executemany("DELETE FROM failed_files WHERE path = ?", zip(map(os.fsencode, failed_paths)))
            statement = "DELETE FROM images WHERE id IN (SELECT value FROM json_each(?))"
            return connection.execute(statement, [json.dumps(image_ids)]).rowcount

    def remove_paths(self, paths: Iterable[str]) -> int:
        """Delete the images at these paths, and return their number."""
        with self._database.open_write_transaction() as connection:
            count = connection.executemany("DELETE FROM images WHERE path = ?", zip(map(os.fsencode, paths))).rowcount
            if count:
                increment_revision(connection)
            return count

    def change_roots(self, roots: Roots) -> None:
        """Store `roots`. The images of a former root are renamed if a new one contains them, or else deleted."""
        with self._database.open_write_transaction() as connection:
            previous = read_roots(connection)
            # A single directory has no name, so its paths stay valid when it moves.
            former_items = set(previous.items) - set(roots.items) if previous and not roots.single_directory else set()
            for name, directory in former_items:
                bounds = os.fsencode(f"{name}/"), os.fsencode(f"{name}0")
                for image_id, old_path in connection.execute(
                    "SELECT id, path FROM images WHERE path > ? AND path < ?", bounds
                ).fetchall():
                    if path := roots.find_relative_path(directory / os.fsdecode(old_path).partition("/")[2]):
                        row = os.fsencode(path), get_path_sort_key(path), image_id
                        connection.execute("UPDATE OR REPLACE images SET (path, sort_key) = (?, ?) WHERE id = ?", row)
                    else:
                        connection.execute("DELETE FROM images WHERE id = ?", [image_id])
            write_roots(connection, roots)
            increment_revision(connection)

    def write_directory_inodes(self, inodes: Mapping[str, int]) -> None:
        with self._database.open_write_transaction() as connection:
            connection.execute("DELETE FROM directories")
            rows = ((os.fsencode(path), inode) for path, inode in inodes.items())
            connection.executemany("INSERT INTO directories VALUES (?, ?)", rows)

    def reset_file_identities(self) -> None:
        """Clear ctimes and directory inodes, which change when the root directory moves."""
        with self._database.open_write_transaction() as connection:
            connection.executescript("UPDATE images SET ctime_ns = 0; DELETE FROM directories")


def _write_record(connection: sqlite3.Connection, record: FileRecord) -> Change:
    """Apply one record to the current rows, which another process may have changed since the plan was made."""
    path = os.fsencode(record.path)
    query = "SELECT id, ifnull(asset_id, id), file_hash, pixel_hash FROM images WHERE path = ?"
    image_id, asset_id, *hashes = connection.execute(query, (path,)).fetchone() or (None, None)
    connection.execute("DELETE FROM failed_files WHERE path = ?", (path,))
    if isinstance(record, DescribedFile):
        if image_id is not None:
            write_details(connection, image_id, record.details)
        return "unchanged"
    if isinstance(record, FailedFile):
        row = path, *record.stat, record.reason, record.retry_at
        connection.execute("INSERT INTO failed_files VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        # An image stays indexed through a transient failure.
        if image_id and record.retry_at is None:
            connection.execute("DELETE FROM images WHERE id = ?", (image_id,))
            return "removed"
        return "unchanged"
    if isinstance(record, MatchedFile):
        _update_image(connection, record.image_id, record)
        return "unchanged" if image_id == record.image_id else "moved"
    change: Change = "unchanged"
    if image_id and hashes == [record.file_hash, record.pixel_hash]:
        _update_image(connection, image_id, record)
    else:
        change = "changed" if image_id else "added"
        connection.execute("DELETE FROM images WHERE id = ?", (image_id,))
        image_id = _insert_image(connection, record, asset_id)
    rows = ((image_id, key, data) for key, data in record.descriptors.items())
    connection.executemany("REPLACE INTO descriptors VALUES (?, ?, ?)", rows)
    return change


def _update_image(connection: sqlite3.Connection, image_id: ImageId, record: ExtractedImage | MatchedFile) -> None:
    connection.execute(
        f"UPDATE OR REPLACE images SET (path, sort_key, {_STAT_COLUMNS}) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
        (os.fsencode(record.path), get_path_sort_key(record.path), *record.stat, image_id),
    )
    if record.details:
        write_details(connection, image_id, record.details)
    if record.capture_time and not (isinstance(record, ExtractedImage) and record.is_outdated):
        statement = "UPDATE images SET (capture_time, capture_time_utc, is_outdated) = (?, ?, 0) WHERE id = ?"
        connection.execute(statement, (*record.capture_time, image_id))


def _insert_image(connection: sqlite3.Connection, image: ExtractedImage, asset_id: AssetId | None) -> int | None:
    row = (
        *(os.fsencode(image.path), get_path_sort_key(image.path), *image.stat, image.file_hash, image.pixel_hash),
        *(image.width, image.height, image.capture_time.local, image.mean_colour, image.capture_time.utc, asset_id),
        image.is_outdated,
    )
    image_id = connection.execute(f"INSERT INTO images VALUES (NULL, {'?, ' * len(row)}0, NULL)", row).lastrowid
    if image_id and image.details:
        write_details(connection, ImageId(image_id), image.details)
    connection.execute("INSERT INTO thumbnails VALUES (?, ?)", (image_id, image.thumbnail))
    return image_id
