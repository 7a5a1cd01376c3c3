import shutil
import subprocess
import sys
from pathlib import Path

import wwbrowser
from wwbrowser.numerics.float16 import convert_to_float32

KERNEL_SCRIPT = f"""
import numpy as np
from wwbrowser.numerics import float16
print(float16.{convert_to_float32.__name__}(np.ones(1, np.float16))[0])
"""


def test_kernel_cache_uses_data_directory_fallback_and_tracks_source_edits(tmp_path, data_directory, monkeypatch):
    package_directory = Path(
        shutil.copytree(
            Path(wwbrowser.__file__).parent,
            tmp_path / "wwbrowser",
            ignore=shutil.ignore_patterns("__pycache__"),
        )
    )
    # A regular file at the directory's path makes mkdir fail even for root, unlike permissions.
    for blocked_path in (package_directory / "numerics" / "__pycache__", tmp_path / "cache"):
        blocked_path.touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for expected_count in (1, 2):
        assert subprocess.check_output([sys.executable, "-c", KERNEL_SCRIPT], cwd=tmp_path, text=True) == "1.0\n"
        assert len(list(data_directory.glob("kernels-*/*/*.nbi"))) == expected_count
        with (package_directory / "numerics" / "wald_wolfowitz/simd.py").open("a") as source_file:
            source_file.write("# An edit.\n")
