"""The single steps on files: making one, finding out after a kill whether it was made, and undoing it.

No step replaces a file that it did not expect, and at every instant the source or a verified copy of it exists.
"""

import base64
import errno
import filecmp
import os
import shutil
from contextlib import suppress
from pathlib import Path

import xxhash

from wwbrowser.catalog.journal import FileStep
from wwbrowser.fileops.system_trash import TrashFinder, compute_entry_hash, move_to_trash
from wwbrowser.fileops.temporary_files import flush_to_disk


def plan_write(path: Path, previous_data: bytes | None, data: bytes) -> FileStep:
    encoded = None if previous_data is None else base64.b64encode(previous_data).decode()
    return FileStep("write", str(path), file_hash=xxhash.xxh3_64_intdigest(data) >> 1, previous_data=encoded)


def plan_trash_step(path: Path) -> FileStep:
    real_path = Path(os.path.realpath(path.parent), path.name)
    return FileStep("trash", str(path), str(real_path), compute_entry_hash(path), path.lstat().st_size)


def make_step(step: FileStep, data: bytes = b"") -> None:
    """`data` are the bytes of a write."""
    source, target = Path(step.source), Path(step.target)
    match step.action:
        case "trash":
            move_to_trash(target)
        case "write":
            _replace_bytes(source, _decode_previous_data(step), data)
        case "copy":
            target.parent.mkdir(parents=True, exist_ok=True)
            _copy_file(source, target, keep_attributes=False)
        case "move":
            target.parent.mkdir(parents=True, exist_ok=True)
            _move_file(source, target)


def settle_step(step: FileStep) -> bool:
    """Remove what an interrupted step has left, and return whether it was made. Raise OSError if that is unknown."""
    source, target = Path(step.source), Path(step.target or step.source)
    _check_reachable(source)
    with suppress(FileNotFoundError, NotADirectoryError):
        _get_temporary_path(target).unlink()
    match step.action:
        case "write":
            return source.exists() and compute_entry_hash(source.resolve()) == step.file_hash
        case "copy":
            return _are_separate_copies(source, target)
        case "move" if _are_separate_copies(source, target):
            target.unlink()
    return not os.path.lexists(source)


def check_undo(step: FileStep) -> None:
    """Raise OSError if the step cannot be undone now, but may be later."""
    source, target = Path(step.source), Path(step.target or step.source)
    _check_reachable(target if step.action == "copy" else source)
    if os.path.lexists(source):
        is_free = {
            "move": lambda: not os.path.lexists(target) or _are_separate_copies(source, target),
            "trash": lambda: not source.is_dir() and compute_entry_hash(source) == step.file_hash,
        }.get(step.action, lambda: True)()
        if not is_free:
            raise FileExistsError(errno.EEXIST, "another file has taken its name", step.source)
    elif step.action == "move":
        _check_reachable(target)


def undo_step(step: FileStep, trash_finder: TrashFinder) -> str:
    """Undo the step, unless that is done. Return "", or the reason why it can never be undone."""
    source, target = Path(step.source), Path(step.target)
    match step.action:
        case "copy" if _are_separate_copies(source, target):
            target.unlink()
        case "copy" if os.path.lexists(target):
            return f"its copy {target} stays, since one of them has changed or is gone"
        case "move" if os.path.lexists(target):
            _move_file(target, source)
        case "move" if not os.path.lexists(source):
            return f"it is no longer at {target}"
        case "trash" if not os.path.lexists(source):
            if not (trashed := trash_finder.find_file(target, step.size, step.file_hash)):
                return "it was not found in the trash"
            _move_file(trashed.path, source)
            if trashed.record_path:
                trashed.record_path.unlink(missing_ok=True)
        case "write":
            data, previous_data = _read_bytes(source), _decode_previous_data(step)
            if data is not None and xxhash.xxh3_64_intdigest(data) >> 1 == step.file_hash:
                _replace_bytes(source, data, previous_data)
            elif data != previous_data:
                return "it has changed since, and stays as it is"
    return ""


def have_same_bytes(first: Path, second: Path) -> bool:
    with suppress(OSError):
        # Its cache trusts an equal size and mtime.
        filecmp.clear_cache()
        return filecmp.cmp(first, second, shallow=False)
    return False


def _are_separate_copies(first: Path, second: Path) -> bool:
    """Return whether deleting either path leaves the same content at the other."""
    with suppress(OSError):
        is_one_entry = first.name.casefold() == second.name.casefold() and first.parent.samefile(second.parent)
        if is_one_entry or second.is_symlink():
            return not is_one_entry and first.is_symlink() and first.readlink() == second.readlink()
        return first.resolve() != second.resolve() and have_same_bytes(first, second)
    return False


def _check_reachable(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "its folder is gone or offline", str(path))


def _move_file(source: Path, target: Path) -> None:
    if not _are_separate_copies(source, target):
        try:
            _rename_file(source, target)
            return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
        _copy_file(source, target, keep_attributes=True)
    source.unlink()


def _rename_file(source: Path, target: Path) -> None:
    """Rename without replacing. A hard link is atomic in that; a file system without them gets a check instead."""
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, f"another file has taken the name {target.name}", str(target))
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError) as error:
        if getattr(error, "errno", None) in (errno.EEXIST, errno.EXDEV):
            raise
        source.rename(target)
        _flush_directory(target.parent)
    else:
        _flush_directory(target.parent)
        source.unlink()


def _copy_file(source: Path, target: Path, *, keep_attributes: bool) -> None:
    temporary_path, stat_result = _get_temporary_path(target), source.stat()
    try:
        shutil.copyfile(source, temporary_path, follow_symlinks=not keep_attributes)
        if not temporary_path.is_symlink():
            flush_to_disk(temporary_path)
            # Some file systems can set neither timestamps nor permissions.
            with suppress(OSError):
                os.utime(temporary_path, ns=(stat_result.st_atime_ns, stat_result.st_mtime_ns))
                if keep_attributes:
                    shutil.copystat(source, temporary_path)
            if not have_same_bytes(source, temporary_path):
                raise OSError(errno.EIO, "the copy differs from the original", str(target))
        _rename_file(temporary_path, target)
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _replace_bytes(path: Path, expected_data: bytes | None, data: bytes | None) -> None:
    """Replace the file's bytes atomically. None stands for no file."""
    temporary_path = _get_temporary_path(path := path.resolve())
    try:
        if data is not None:
            temporary_path.write_bytes(data)
            flush_to_disk(temporary_path)
        if _read_bytes(path) != expected_data:
            raise OSError(errno.EBUSY, "another program has just changed it", str(path))
        if data is None:
            path.unlink()
        else:
            with suppress(OSError):
                shutil.copymode(path, temporary_path)
            temporary_path.replace(path)
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _read_bytes(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _decode_previous_data(step: FileStep) -> bytes | None:
    return None if step.previous_data is None else base64.b64decode(step.previous_data)


def _get_temporary_path(target: Path) -> Path:
    """The name follows from the target's, so that the file can be removed after a kill."""
    return target.with_name(f".wwbrowser-{xxhash.xxh3_64_hexdigest(os.fsencode(target.name))}.tmp")


def _flush_directory(directory: Path) -> None:
    # Windows and some network file systems cannot.
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
