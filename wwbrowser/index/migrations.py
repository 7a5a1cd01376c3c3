"""The index schema, as one migration for each format version. A released migration is never edited."""

import ast
import io
import json
import re
import sqlite3
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from wwbrowser.models.dinov2 import Dinov2Network
from wwbrowser.models.model_store import ModelStore

# Version 1 named each artifact by one string. The groups are its name and its descriptor key or keys.
_VERSION_1_KEY_PATTERNS = {
    "embeddings": r"sketches (.*?) ((?:look|colour|content)/1.*)",
    "graph": r"graph (.*?) ((?:look|colour|content)/1.*)",
    "pair_scores": r"tests graph (.*?) ((?:look|colour|content)/1.*)",
    "layout": r"map (.*?) (\[['\"].*\])",
    "duplicate_pairs": r"copies (2)()",
}
_RENAMED_ARRAYS = {
    "ids": "image_ids",
    "rows": "vectors",
    "done": "is_searched",
    "pairs": "pair_codes",
    "changes_left": "change_budget",
    "searched": "searched_hashes",
    "suspects": "candidate_pairs",
    "verdicts": "verified_pairs",
}


def _create_version_1(connection: sqlite3.Connection) -> None:
    connection.executescript("""
        CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
        CREATE TABLE pictures (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            path BLOB NOT NULL UNIQUE,
            sort_key BLOB NOT NULL,
            size INTEGER NOT NULL,
            modified INTEGER NOT NULL,
            touched INTEGER NOT NULL,
            inode INTEGER NOT NULL,
            content INTEGER NOT NULL,
            digest INTEGER NOT NULL,
            width INTEGER NOT NULL,
            height INTEGER NOT NULL,
            taken INTEGER NOT NULL,
            colour INTEGER NOT NULL
        );
        CREATE TABLE skipped (
            path BLOB PRIMARY KEY,
            size INTEGER NOT NULL,
            modified INTEGER NOT NULL,
            touched INTEGER NOT NULL,
            inode INTEGER NOT NULL,
            reason TEXT NOT NULL
        ) WITHOUT ROWID;
        CREATE TABLE folders (path BLOB PRIMARY KEY, inode INTEGER NOT NULL) WITHOUT ROWID;
        CREATE TABLE thumbnails (
            picture INTEGER PRIMARY KEY REFERENCES pictures ON DELETE CASCADE,
            jpeg BLOB NOT NULL
        );
        CREATE TABLE records (
            picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
            method TEXT NOT NULL,
            data BLOB NOT NULL,
            UNIQUE (picture, method)
        );
        CREATE TABLE derived (key TEXT PRIMARY KEY, arrays BLOB NOT NULL)
    """)


def _upgrade_to_version_2(connection: sqlite3.Connection) -> None:
    connection.executescript("""
        ALTER TABLE pictures RENAME TO images;
        ALTER TABLE images RENAME size TO file_size;
        ALTER TABLE images RENAME modified TO mtime_ns;
        ALTER TABLE images RENAME touched TO ctime_ns;
        ALTER TABLE images RENAME content TO file_hash;
        ALTER TABLE images RENAME digest TO pixel_hash;
        ALTER TABLE images RENAME taken TO capture_time;
        ALTER TABLE images RENAME colour TO mean_colour;
        ALTER TABLE images ADD capture_time_utc INTEGER NOT NULL DEFAULT 0;
        -- The id that the file had before its first edit, or NULL if it is still `id`.
        ALTER TABLE images ADD asset_id INTEGER;
        -- Set where an earlier decoder may have missed the capture time or misread the pixels.
        ALTER TABLE images ADD is_outdated INTEGER NOT NULL DEFAULT 0;
        UPDATE images SET is_outdated = 1;
        ALTER TABLE skipped RENAME TO failed_files;
        ALTER TABLE failed_files RENAME size TO file_size;
        ALTER TABLE failed_files RENAME modified TO mtime_ns;
        ALTER TABLE failed_files RENAME touched TO ctime_ns;
        ALTER TABLE failed_files ADD retry_at INTEGER;
        UPDATE failed_files SET retry_at = 0;
        ALTER TABLE folders RENAME TO directories;
        ALTER TABLE thumbnails RENAME picture TO image_id;
        ALTER TABLE records RENAME TO descriptors;
        ALTER TABLE descriptors RENAME picture TO image_id;
        ALTER TABLE descriptors RENAME method TO key;
        ALTER TABLE meta RENAME TO metadata;
        DELETE FROM metadata WHERE key NOT IN ('folder', 'revision', 'decoders');
        UPDATE metadata SET key = 'root_directory' WHERE key = 'folder';
        CREATE TABLE scan_states (descriptor_keys TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID;
        -- By file hash: why `candidate` is no copy of `retained`, or '' if it is one.
        CREATE TABLE verdicts (
            retained INTEGER NOT NULL,
            candidate INTEGER NOT NULL,
            reason TEXT NOT NULL,
            PRIMARY KEY (retained, candidate)
        ) WITHOUT ROWID;
        CREATE TABLE artifacts (
            version INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            descriptor_keys TEXT NOT NULL,
            arrays BLOB NOT NULL,
            UNIQUE (kind, name, descriptor_keys)
        )
    """)
    for key, blob in connection.execute("SELECT key, arrays FROM derived"):
        for kind, pattern in _VERSION_1_KEY_PATTERNS.items():
            # An unreadable artifact is dropped, and recomputed on demand.
            with suppress(BadZipFile, ValueError, EOFError):
                if match := re.fullmatch(pattern, key, re.DOTALL):
                    keys = ast.literal_eval(match[2]) if kind == "layout" else [match[2]] if match[2] else []
                    stored = np.load(io.BytesIO(blob))
                    arrays = {_RENAMED_ARRAYS.get(name, name): array for name, array in stored.items()}
                    np.savez(buffer := io.BytesIO(), **arrays)
                    row = kind, match[1] if keys else "", json.dumps(keys), buffer.getbuffer()
                    connection.execute("REPLACE INTO artifacts VALUES (NULL, ?, ?, ?, ?)", row)
    connection.execute("DROP TABLE derived")


def _upgrade_to_version_3(connection: sqlite3.Connection) -> None:
    """Key the descriptors of a model in a user's directory by its weights, instead of by its path."""
    for (key,) in connection.execute("SELECT DISTINCT key FROM descriptors").fetchall():
        if match := re.fullmatch(r"content/1/model=(.+)/look/1(?:/(\w{16}))?", key, re.DOTALL):
            new_key = f"content/1/model={match[2] or ModelStore(Dinov2Network, Path(match[1])).weights_id}/look/1"
            connection.execute("UPDATE OR REPLACE descriptors SET key = ? WHERE key = ?", (new_key, key))
            statement = "UPDATE OR REPLACE artifacts SET descriptor_keys = replace(descriptor_keys, ?, ?)"
            connection.execute(statement, (json.dumps(key), json.dumps(new_key)))


def _upgrade_to_version_4(connection: sqlite3.Connection) -> None:
    connection.executescript("""
        ALTER TABLE images ADD rating INTEGER NOT NULL DEFAULT 0;
        -- A hash of the sidecars from which the details were read; NULL if they have not been read.
        ALTER TABLE images ADD sidecar_state INTEGER;
        CREATE TABLE details (
            image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE,
            title TEXT NOT NULL,
            caption TEXT NOT NULL,
            keywords TEXT NOT NULL,
            rating INTEGER,
            camera TEXT NOT NULL,
            lens TEXT NOT NULL,
            exposure_time REAL,
            f_number REAL,
            iso REAL,
            focal_length REAL
        );
        CREATE INDEX details_by_camera ON details (camera);
        CREATE INDEX details_by_lens ON details (lens);
        -- The text is already folded. Marks are token characters, since many scripts write vowels with them.
        CREATE VIRTUAL TABLE details_text USING fts5(
            description, equipment, tokenize = "unicode61 remove_diacritics 0 categories 'L* N* M* Co'"
        );
        CREATE TRIGGER delete_details_text AFTER DELETE ON details BEGIN
            DELETE FROM details_text WHERE rowid = old.image_id;
        END;
        DELETE FROM scan_states;
        DELETE FROM artifacts WHERE kind = 'snapshot'
    """)


def _upgrade_to_version_5(connection: sqlite3.Connection) -> None:
    connection.executescript("""
        CREATE TABLE artifact_patches (
            version INTEGER PRIMARY KEY AUTOINCREMENT,
            artifact_version INTEGER NOT NULL REFERENCES artifacts ON DELETE CASCADE,
            arrays BLOB NOT NULL
        );
        -- Each directory as of the update that `scan_states` records.
        CREATE TABLE directory_states (
            path BLOB PRIMARY KEY,
            fingerprint INTEGER NOT NULL,
            file_count INTEGER NOT NULL
        ) WITHOUT ROWID;
        DELETE FROM scan_states;
        -- The images that were added, changed or removed since the snapshot was stored.
        CREATE TABLE image_changes (image_id INTEGER PRIMARY KEY);
        CREATE TRIGGER log_image_insert AFTER INSERT ON images BEGIN
            INSERT INTO image_changes VALUES (new.id) ON CONFLICT DO NOTHING;
        END;
        CREATE TRIGGER log_image_update AFTER UPDATE ON images BEGIN
            INSERT INTO image_changes VALUES (new.id) ON CONFLICT DO NOTHING;
        END;
        CREATE TRIGGER log_image_delete AFTER DELETE ON images BEGIN
            INSERT INTO image_changes VALUES (old.id) ON CONFLICT DO NOTHING;
        END;
        DELETE FROM artifacts WHERE kind = 'snapshot'
    """)


MIGRATIONS = (
    _create_version_1,
    _upgrade_to_version_2,
    _upgrade_to_version_3,
    _upgrade_to_version_4,
    _upgrade_to_version_5,
)
