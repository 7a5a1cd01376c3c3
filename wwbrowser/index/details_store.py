"""The tables of what the files say about themselves, and their full-text index."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Literal

from wwbrowser.core.sqlite import Store, parse_integer_list
from wwbrowser.core.text_folding import fold_text, separate_words
from wwbrowser.core.typing import ImageId, Integers
from wwbrowser.imaging.metadata.details import FileDetails
from wwbrowser.index.file_records import StoredDetails

type Setting = Literal["exposure_time", "f_number", "iso", "focal_length"]


class DetailsStore(Store):
    def read_details(self, image_ids: Sequence[int]) -> dict[int, FileDetails]:
        """Return the details of those of the images that have any."""
        query = "SELECT * FROM details WHERE image_id IN (SELECT value FROM json_each(?))"
        rows = self._database.fetch_rows(query, json.dumps(image_ids))
        return {row[0]: FileDetails._make(row[1:])._replace(keywords=tuple(json.loads(row[3]))) for row in rows}

    def find_word(self, word: str, *, include_equipment: bool = False) -> Integers:
        """Return the ids of the images whose keywords, title or caption contain `word` as a whole word."""
        text, conditions, parameters = separate_words(folded := fold_text(word)), ["1"], []
        column = "description || ' ' || equipment" if include_equipment else "description"
        if any(map(str.isalnum, folded)):
            # As a quoted string, no character has a meaning in the query syntax.
            phrase = '"' + text.replace('"', '""') + '"'
            conditions.append("details_text MATCH ?")
            parameters.append(phrase if include_equipment else f"description : {phrase}")
        if not folded.isalnum():
            # The tokenizer drops punctuation and symbols.
            conditions.append(f"instr({column}, ?)")
            parameters.append(text)
        query = f"SELECT group_concat(rowid) FROM details_text WHERE {' AND '.join(conditions)}"
        return parse_integer_list(self._database.fetch_value(query, *parameters))

    def find_equipment(self, column: Literal["camera", "lens"], text: str) -> Integers:
        """Return the ids of the images whose camera or lens contains every word of `text`, anywhere."""
        words = fold_text(text).split()
        names = (name for (name,) in self._database.fetch_rows(f"SELECT DISTINCT {column} FROM details"))
        matching_names = [name for name in names if all(word in fold_text(name) for word in words)]
        query = f"SELECT group_concat(image_id) FROM details WHERE {column} IN (SELECT value FROM json_each(?))"
        return parse_integer_list(self._database.fetch_value(query, json.dumps(matching_names)))

    def find_setting(self, setting: Setting, minimum: float, maximum: float) -> Integers:
        query = f"SELECT group_concat(image_id) FROM details WHERE {setting} BETWEEN ? AND ?"
        return parse_integer_list(self._database.fetch_value(query, minimum, maximum))


def write_details(connection: sqlite3.Connection, image_id: ImageId, stored: StoredDetails) -> None:
    details = stored.details
    statement = "UPDATE images SET (rating, sidecar_state) = (?, ?) WHERE id = ?"
    if not connection.execute(statement, (details.rating or 0, stored.sidecar_state, image_id)).rowcount:
        return
    connection.execute("DELETE FROM details WHERE image_id = ?", (image_id,))
    if details != FileDetails():
        row = image_id, *details[:2], json.dumps(details.keywords), *details[3:]
        connection.execute(f"INSERT INTO details VALUES ({', '.join('?' * len(row))})", row)
        texts = (*details.keywords, details.title, details.caption), (details.camera, details.lens, details.exposure)
        columns = (separate_words(fold_text("\n".join(parts))) for parts in texts)
        connection.execute(
            "INSERT INTO details_text (rowid, description, equipment) VALUES (?, ?, ?)", (image_id, *columns)
        )
