"""The table of packed descriptors, by image id and extractor key."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate, batched, pairwise

from wwbrowser.core.sqlite import Store, parse_integer_list
from wwbrowser.core.typing import ImageId, Integers

_READ_BATCH_SIZE = 512


class DescriptorStore(Store):
    def list_image_ids(self, key: str) -> Integers:
        query = "SELECT group_concat(image_id) FROM descriptors WHERE key = ?"
        return parse_integer_list(self._database.fetch_value(query, key))

    def select_described(self, key: str, image_ids: Sequence[int]) -> Integers:
        query = (
            "SELECT group_concat(image_id) FROM descriptors "
            "WHERE image_id IN (SELECT value FROM json_each(?)) AND key = ?"
        )
        return parse_integer_list(self._database.fetch_value(query, json.dumps(image_ids), key))

    def read_descriptors(self, key: str, image_ids: Sequence[int]) -> dict[int, bytes]:
        """Return the descriptors of those of the images that have one."""
        # One row for each batch: every fetched row acquires the GIL, and searches read in several threads.
        query = (
            "SELECT json_group_array(image_id), json_group_array(length(data)), CAST(group_concat(data, '') AS BLOB) "
            "FROM descriptors WHERE image_id IN (SELECT value FROM json_each(?)) AND key = ?"
        )
        descriptors: dict[int, bytes] = {}
        for batch in batched(image_ids, _READ_BATCH_SIZE, strict=False):
            [(stored_ids, sizes, data)] = self._database.fetch_rows(query, json.dumps(batch), key)
            bounds = pairwise(accumulate(json.loads(sizes), initial=0))
            descriptors.update(zip(json.loads(stored_ids), (data[start:end] for start, end in bounds), strict=True))
        return descriptors

    def write_descriptors(self, key: str, descriptors: Mapping[ImageId, bytes]) -> None:
        """Store descriptors that no snapshot depends on. Those of images that are gone are dropped."""
        with self._database.open_write_transaction() as connection:
            statement = "REPLACE INTO descriptors SELECT id, ?, ? FROM images WHERE id = ?"
            connection.executemany(statement, ((key, data, image_id) for image_id, data in descriptors.items()))

    def remove_obsolete_versions(self, current_versions: Mapping[str, int]) -> None:
        """Delete the descriptors whose key, `name/version/...`, has an older version, with their artifacts."""
        with self._database.open_write_transaction() as connection:
            for (key,) in connection.execute("SELECT DISTINCT key FROM descriptors").fetchall():
                name, version = key.split("/")[:2]
                if int(version) < current_versions.get(name, 0):
                    connection.execute("DELETE FROM descriptors WHERE key = ?", (key,))
                    connection.execute(
                        "DELETE FROM artifacts WHERE ? IN (SELECT value FROM json_each(descriptor_keys))", (key,)
                    )
