"""The resumable download of a model's files. No other module opens an internet connection.

`hf_hub_download` discards a partial file, and cannot be cancelled.
"""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import get_session, hf_hub_url

from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.models.checksums import compute_checksum
from wwbrowser.models.specs import ModelSpec

_TIMEOUT_S = 30
_CHUNK_BYTES = 1 << 18


def download_files(spec: ModelSpec, directory: Path, task: TaskContext) -> None:
    """Complete the files in `directory`. A file gets its own name only once it matches its checksum."""
    received_bytes = 0

    def report_size(size_bytes: int) -> None:
        size_mb = round((received_bytes + size_bytes) / 1e6)
        task.report_progress(Stage.DOWNLOADING, min(size_mb, spec.size_mb), spec.size_mb)

    for name, checksum in spec.checksums.items():
        path, partial_path = directory / name, directory / f"{name}.part"
        if not path.exists():
            _append_remainder(spec, name, partial_path, report_size)
            if compute_checksum(partial_path) != checksum:
                partial_path.unlink()
                raise _create_error(spec, f"{name} arrived with a wrong checksum")
            partial_path.replace(path)
        received_bytes += path.stat().st_size


def _append_remainder(spec: ModelSpec, name: str, path: Path, on_size: Callable[[int], None]) -> None:
    from httpx2 import HTTPError

    url = hf_hub_url(spec.repository, name, revision=spec.revision)
    with path.open("ab") as file:
        on_size(file.tell())
        headers = {"Range": f"bytes={file.tell()}-", "Accept-Encoding": "identity"}
        try:
            with get_session().stream(
                "GET", url, headers=headers, timeout=_TIMEOUT_S, follow_redirects=True
            ) as response:
                # The file was already complete.
                if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    return
                if not response.is_success:
                    raise _create_error(spec, f"the server answered {response.status_code} {response.reason_phrase}")
                if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                    file.truncate(file.seek(0))
                for chunk in response.iter_bytes(_CHUNK_BYTES):
                    file.write(chunk)
                    on_size(file.tell())
        except (HTTPError, ConnectionError) as error:
            raise _create_error(spec, str(error).partition("\n")[0].rstrip(".") or type(error).__name__) from error


def _create_error(spec: ModelSpec, reason: str) -> WWBrowserError:
    return WWBrowserError(
        f"The model {spec.repository} could not be downloaded: {reason}. Check the connection and try again."
    )
