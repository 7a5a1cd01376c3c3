"""The user's index files: locating, opening, listing, moving and deleting them."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import xxhash

from wwbrowser.core.app_directories import ensure_private_directory, get_data_directory
from wwbrowser.core.errors import DirectoryError, StorageError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.roots import LIBRARY_ALIAS, Roots
from wwbrowser.core.sqlite import list_database_files
from wwbrowser.index.index import Index
from wwbrowser.index.metadata_store import peek_roots


@dataclass(frozen=True)
class IndexInfo:
    file: Path
    size: int
    """The size on disk, in bytes."""
    roots: Roots | None
    """None if the index is corrupt or from a newer version."""
    pictures: int

    @property
    def folder(self) -> Path | None:
        """The directory; None if the index is unreadable, or has several."""
        return self.roots.single_directory if self.roots else None

    @property
    def folders(self) -> tuple[Path, ...]:
        return self.roots.directories if self.roots else ()


def get_index_path(roots: Path | Roots) -> Path:
    names = [roots] if isinstance(roots, Path) else [LIBRARY_ALIAS] if roots.is_library else roots.directories
    key = b"\0".join(map(os.fsencode, names))
    return get_data_directory() / "indexes" / f"{xxhash.xxh3_128_hexdigest(key)}.sqlite"


def has_index(directory: Path) -> bool:
    return get_index_path(directory.resolve()).exists()


def open_index(roots: Roots) -> Index:
    """Open or create the index. That of the library keeps its stored roots, which `change_roots` replaces."""
    try:
        ensure_private_directory("indexes")
    except OSError as error:
        message = f"The index cannot be stored in {get_data_directory()}: {error.strerror}"
        raise StorageError(f"{message}. Set WWBROWSER_HOME to another directory") from error
    index = Index(get_index_path(roots))
    try:
        if not (stored := index.metadata.get_roots()) or (stored != roots and not roots.is_library):
            index.images.change_roots(roots)
    except BaseException:
        index.close()
        raise
    return index


def visit_overlapping_indexes(index: Index, roots: Roots, visit: Callable[[Index, Roots], object]) -> None:
    """Call `visit` with each other index of the user that covers some of `roots`. Unusable ones are skipped."""
    for path in sorted((get_data_directory() / "indexes").glob("*.sqlite")):
        if path != index.path:
            with suppress(StorageError, OSError):
                if (other_roots := peek_roots(path)) and other_roots.overlaps(roots):
                    with closing(Index(path)) as other_index:
                        visit(other_index, other_roots)


def delete_index_files(path: Path) -> None:
    """Delete an index, and any corrupt predecessor that version 1 renamed to `.damaged`: both contain thumbnails."""
    for file in (*list_database_files(path), *list_database_files(path.with_suffix(".damaged"))):
        file.unlink(missing_ok=True)


def erase_removed_images(index: Index, roots: Roots, relative_paths: Iterable[str]) -> None:
    """Erase the thumbnails of images that were removed from `index`, there and in every overlapping index."""
    index.erase_deleted_data()
    index.path.with_suffix(".damaged").unlink(missing_ok=True)

    def remove_paths(other_index: Index, other_roots: Roots) -> None:
        if other_index.images.remove_paths(filter(None, map(other_roots.find_relative_path, paths))):
            other_index.erase_deleted_data()

    if paths := [path for path in roots.list_absolute_paths(relative_paths) if not os.path.lexists(path)]:
        visit_overlapping_indexes(index, roots, remove_paths)


def list_indexes() -> list[IndexInfo]:
    """Return every index of this user, by descending size."""
    directory = get_data_directory() / "indexes"
    files = [*directory.glob("*.sqlite"), *directory.glob("*.damaged")]
    return sorted(map(_read_index_info, files), key=lambda info: -info.size)


def forget_index(folder: str | os.PathLike[str]) -> None:
    """Delete an index with its thumbnails. `folder` is its root directory, or a `file` from `list_indexes`."""
    path = resolve_user_path(folder).resolve()
    if os.fspath(folder) == LIBRARY_ALIAS and not path.exists():
        path = get_index_path(Roots(is_library=True))
    elif path.parent != get_index_path(path).parent:
        path = get_index_path(path)
    if not path.exists() and not path.with_suffix(".damaged").exists():
        raise DirectoryError(f"{folder} has no index")
    if _is_in_use(path):
        raise StorageError(f"The index of {folder} is open in another program. Close it there first")
    delete_index_files(path)


def move_index(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> None:
    """Reassign the index of the directory `old` to its new location `new`, so that nothing is recomputed."""
    source, target = (resolve_user_path(directory).resolve() for directory in (old, new))
    if not get_index_path(source).exists():
        raise DirectoryError(f"{old} has no index")
    if not target.is_dir():
        raise DirectoryError(f"{new} is not a directory")
    if source == target:
        return
    with closing(Index(get_index_path(source))) as index:
        if (paths := index.snapshots.load_snapshot().paths) and not any((target / path).exists() for path in paths):
            raise DirectoryError(f"{new} contains none of the images of {old}")
        index.images.reset_file_identities()
    if len(list_database_files(get_index_path(source))) > 1 or _is_in_use(get_index_path(target)):
        raise StorageError(f"The index of {old} or {new} is open in another program. Close it there first")
    get_index_path(source).replace(get_index_path(target))
    open_index(Roots.from_directories(target)).close()


def _is_in_use(file: Path) -> bool:
    # SQLite deletes the WAL and shared-memory files when the last connection closes.
    return file.exists() and _read_index_info(file).roots is not None and len(list_database_files(file)) > 1


def _read_index_info(file: Path) -> IndexInfo:
    size_bytes = sum(path.stat().st_size for path in list_database_files(file))
    if file.suffix == ".sqlite":
        with suppress(StorageError), closing(Index(file)) as index:
            return IndexInfo(file, size_bytes, index.metadata.get_roots(), index.images.count_images())
    return IndexInfo(file, size_bytes, None, 0)
