"""The use cases on the catalog as a whole: the library's directories, protected directories, undo and exchange."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from wwbrowser.catalog.catalog import Catalog, Editor
from wwbrowser.catalog.exchange import encode_catalog, merge_catalog
from wwbrowser.catalog.user_data import NO_ENTRY, Kind
from wwbrowser.core.errors import DirectoryError, InputError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.roots import LIBRARY_ALIAS, Roots, list_outermost
from wwbrowser.core.tasks import SILENT_TASK, TaskContext
from wwbrowser.fileops.operation import UndoResult, reconcile_journal, undo_last_operation

type UserPath = str | os.PathLike[str]
type CollectionSource = UserPath | Iterable[UserPath] | Roots
"""A directory, several, or `LIBRARY_ALIAS`."""


@contextmanager
def open_catalog() -> Iterator[Catalog]:
    with closing(Catalog()) as catalog:
        reconcile_journal(catalog.journal)
        yield catalog


@contextmanager
def edit_catalog(description: str) -> Iterator[Editor]:
    with open_catalog() as catalog, catalog.edit_annotations(description) as editor:
        yield editor


def resolve_roots(source: CollectionSource) -> Roots:
    if isinstance(source, Roots):
        return source
    paths: list[str | os.PathLike[str]] = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not paths:
        raise InputError("A collection needs at least one folder")
    if [os.fspath(path) for path in paths] == [LIBRARY_ALIAS] and not os.path.lexists(LIBRARY_ALIAS):
        return Roots(is_library=True).replace_directories(list_directories(Kind.LIBRARY_DIRECTORY))
    return Roots.from_directories(*(resolve_user_path(path).resolve() for path in paths))


def list_directories(kind: Kind) -> list[Path]:
    with open_catalog() as catalog:
        return catalog.load_user_data().list_directories(kind)


def add_library_directories(paths: Iterable[UserPath]) -> None:
    """A directory inside one of the library's adds nothing, and one above some replaces them."""
    directories = list(map(_resolve_directory, paths))
    with edit_catalog(f"Add {', '.join(map(str, directories))} to the library") as editor:
        current = list(map(Path.from_uri, editor.list_names(Kind.LIBRARY_DIRECTORY)))
        outermost = list_outermost([*current, *directories])
        for directory in {*current, *outermost}:
            editor.set_values(
                Kind.LIBRARY_DIRECTORY, directory.as_uri(), {NO_ENTRY: 1 if directory in outermost else None}
            )


def remove_library_directory(path: UserPath) -> None:
    """Its pictures, and the user's data on them, stay."""
    _remove_directory(Kind.LIBRARY_DIRECTORY, path, "Remove {} from the library", "is not one of the library's folders")


def set_directory_protection(path: UserPath, is_protected: bool) -> None:
    if not is_protected:
        _remove_directory(Kind.PROTECTED_DIRECTORY, path, "Stop protecting {}", "is not a protected folder")
        return
    directory = _resolve_directory(path)
    with edit_catalog(f"Protect {directory}") as editor:
        editor.set_values(Kind.PROTECTED_DIRECTORY, directory.as_uri(), {NO_ENTRY: 1})


def undo_operation(task: TaskContext = SILENT_TASK) -> UndoResult | None:
    """Undo the user's latest change, in whichever collection it was made. Return None if there is none."""
    with closing(Catalog()) as catalog:
        return undo_last_operation(catalog.journal, task)


def export_catalog(file: UserPath, *, overwrite: bool = False) -> None:
    """Write all of the user's ratings, tags, albums and other data to a JSON file."""
    from wwbrowser.export.output_files import check_output_file, write_text_file

    check_output_file(path := resolve_user_path(file), [".json"], overwrite=overwrite)
    with open_catalog() as catalog:
        write_text_file(path, encode_catalog(catalog.load_user_data(), catalog.read_locations()))


def import_catalog(file: UserPath) -> int:
    """Merge a file of `export_catalog` into the user's data, and return its number of pictures. It can be undone."""
    path = resolve_user_path(file)
    try:
        data = path.read_bytes()
        with edit_catalog(f"Import {path.name}") as editor:
            return merge_catalog(editor, data)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"{error} is missing or not allowed" if isinstance(error, KeyError) else error
        raise InputError(f"{path} cannot be imported, and nothing was changed: {cause}") from error


def _resolve_directory(path: UserPath) -> Path:
    if not (directory := resolve_user_path(path).resolve()).is_dir():
        raise DirectoryError(f"{path} {'is not a folder' if directory.exists() else 'does not exist'}")
    return directory


def _remove_directory(kind: Kind, path: UserPath, description: str, error_text: str) -> None:
    directory = resolve_user_path(path).resolve()
    with edit_catalog(description.format(directory)) as editor:
        if directory.as_uri() not in editor.list_names(kind):
            raise InputError(f"{directory} {error_text}")
        editor.set_values(kind, directory.as_uri(), {NO_ENTRY: None})
