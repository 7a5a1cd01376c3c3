"""`python -m wwbrowser` in a subprocess."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.image_factory import make_random_image, save_pixels

PROGRAM = sys.executable, "-m", "wwbrowser"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_main_without_display_exits_with_instructions(image_directory):
    display_variables = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    environment = {name: value for name, value in os.environ.items() if name not in display_variables}
    process = subprocess.run([*PROGRAM, image_directory], env=environment, capture_output=True, text=True)
    assert process.returncode == 1
    assert "no display" in process.stderr
    assert "--help" in process.stderr


@pytest.mark.parametrize("delay_s", [0, 0.4, 0.8, 1.3])
def test_main_exits_without_traceback_on_early_sigint(scene_directory, delay_s):
    command = [*PROGRAM, "evaluate", scene_directory, "-m", "hist-emd", "-m", "pixels"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        # Until NumPy is loaded, the interpreter itself may still be starting.
        while b"numpy" not in Path(f"/proc/{process.pid}/maps").read_bytes():
            time.sleep(0.005)
        time.sleep(delay_s)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


def test_main_writes_utf_8_to_pipe_regardless_of_code_page(tmp_path):
    save_pixels(tmp_path / "Łódź.png", make_random_image(0))
    command = [*PROGRAM, "search", tmp_path, "--name", "png"]
    stdout = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert stdout.decode().endswith("Łódź.png\n")
