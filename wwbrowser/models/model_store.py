"""The files of one model: its checkpoint, and their converted form, which is cached by their checksums."""

import hashlib
import json
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from cachetools import LRUCache, cached

from wwbrowser.core.errors import MissingDependencyError, WWBrowserError
from wwbrowser.core.tasks import SILENT_TASK, TaskContext
from wwbrowser.models.checksums import compute_checksum, find_checksum
from wwbrowser.models.missing_dependency import MissingDependency
from wwbrowser.models.network import Network
from wwbrowser.models.specs import CONFIG_FILE_NAME, WEIGHTS_FILE_NAME, ModelSpec

_FORMAT_VERSION = 1
_LOCK_POLL_INTERVAL_S = 0.1


@dataclass(frozen=True)
class ModelStore[N: Network]:
    network_type: type[N]
    user_directory: Path | None = None
    """A checkpoint of the same architecture, with any weights. None selects the published one."""

    @property
    def spec(self) -> ModelSpec:
        return self.network_type.spec

    @property
    def weights_id(self) -> str:
        """The start of the weights' checksum; "" for the published weights, and the path for unknown ones."""
        if not self.user_directory:
            return ""
        checksum = find_checksum(self.user_directory / WEIGHTS_FILE_NAME)
        if checksum is None:
            return str(self.user_directory)
        return "" if checksum == self.spec.checksums[WEIGHTS_FILE_NAME] else checksum[:16]

    @property
    def converted_directory(self) -> Path:
        checksums: Mapping[str, str | None] = self.spec.checksums
        if self.user_directory:
            checksums = {name: find_checksum(self.user_directory / name) for name in checksums}
        digest = hashlib.sha256(json.dumps(checksums).encode()).hexdigest()
        return _get_cache_directory() / f"{self.spec.architecture}-{digest[:16]}-{_FORMAT_VERSION}"

    @property
    def is_converted(self) -> bool:
        return self.converted_directory.is_dir()

    def find_missing_dependency(self) -> MissingDependency | None:
        """Return None if the model can be loaded, if necessary after a conversion."""
        if self.user_directory:
            reason = self._find_directory_error(self.user_directory)
            return MissingDependency(f"The model folder {self.user_directory} {reason}.", None) if reason else None
        if self.is_converted or self._find_published_directory():
            return None
        return MissingDependency(
            f"This needs the model {self.spec.repository}: a download of {self.spec.size_label} from Hugging Face, "
            "once. After that it works offline, and your pictures never leave this computer.",
            "Download",
        )

    def download_checkpoint(self, task: TaskContext) -> None:
        """Download the published checkpoint, unless an intact one is present. Call it only at the user's request."""
        from wwbrowser.models.download import download_files

        with self._lock_files(task):
            source = self._find_published_directory()
            if not (self.is_converted or (source and not self._find_wrong_file(source))):
                self._download_directory.mkdir(exist_ok=True)
                download_files(self.spec, self._download_directory, task)

    def convert_checkpoint(self, source: Path | None = None) -> None:
        """Convert the checkpoint, unless that is done. `source` is a directory with a copy of the published one."""
        from wwbrowser.models.conversion import convert_checkpoint

        with self._lock_files(SILENT_TASK):
            if self.is_converted:
                return
            source = source or self.user_directory or self._find_published_directory() or self._download_directory
            if reason := self._find_directory_error(source):
                raise MissingDependencyError(f"The model folder {source} {reason}.")
            if not self.user_directory and (name := self._find_wrong_file(source)):
                raise MissingDependencyError(
                    f"{source / name} does not have the checksum of {self.spec.repository}. Download the model again."
                )
            staging_directory = self.converted_directory.with_suffix(".part")
            shutil.rmtree(staging_directory, ignore_errors=True)
            staging_directory.mkdir()
            try:
                convert_checkpoint(self.network_type, source, staging_directory)
                staging_directory.rename(self.converted_directory)
            except OSError:
                raise
            # The exceptions of safetensors and of a mismatched configuration have no common base class.
            except Exception as error:
                reason = str(error.__cause__ or error).partition("\n")[0]
                raise MissingDependencyError(f"The model in {source} cannot be loaded ({reason}).") from error
            finally:
                shutil.rmtree(staging_directory, ignore_errors=True)
            shutil.rmtree(self._download_directory, ignore_errors=True)

    def load_network(self) -> N:
        """Return this process's instance of the network."""
        if not self.is_converted:
            self.convert_checkpoint()
        return _create_network(self.network_type, self.converted_directory)

    @property
    def _download_directory(self) -> Path:
        return self.converted_directory.with_suffix(".download")

    def _find_published_directory(self) -> Path | None:
        """Return a complete download: ours, or one that another program left in Hugging Face's cache."""
        from huggingface_hub import constants

        repository_name = f"models--{self.spec.repository.replace('/', '--')}"
        snapshot = Path(constants.HF_HUB_CACHE, repository_name, "snapshots", self.spec.revision)
        return next((path for path in (self._download_directory, snapshot) if not self._list_missing_files(path)), None)

    def _list_missing_files(self, directory: Path) -> list[str]:
        return [name for name in self.spec.checksums if not (directory / name).is_file()]

    def _find_wrong_file(self, directory: Path) -> str | None:
        checksums = self.spec.checksums
        return next((name for name in checksums if compute_checksum(directory / name) != checksums[name]), None)

    def _find_directory_error(self, directory: Path) -> str | None:
        try:
            if not directory.is_dir():
                return "does not exist"
            if missing_names := self._list_missing_files(directory):
                return f"lacks {' and '.join(missing_names)}"
            config = json.loads((directory / CONFIG_FILE_NAME).read_bytes())
        except (OSError, ValueError) as error:
            return f"cannot be read ({error})"
        is_expected = isinstance(config, dict) and config.get("model_type") == self.spec.architecture
        return None if is_expected else f"holds another kind of model than {self.spec.repository}"

    @contextmanager
    def _lock_files(self, task: TaskContext) -> Iterator[None]:
        """Exclude other threads and processes from the model's files, and report a failure to write them."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.converted_directory.with_suffix(".lock"))
        try:
            while not lock.is_locked:
                task.token.raise_if_cancelled()
                with suppress(Timeout):
                    lock.acquire(_LOCK_POLL_INTERVAL_S)
            yield
        except OSError as error:
            cause = error.strerror or error
            raise WWBrowserError(
                f"The model {self.spec.repository} cannot be stored in {_get_cache_directory()}: {cause}"
            ) from error
        finally:
            lock.release()


def _get_cache_directory() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "wwbrowser")


@cached(LRUCache(2), lock=threading.Lock())
def _create_network[N: Network](network_type: type[N], directory: Path) -> N:
    return network_type(directory)
