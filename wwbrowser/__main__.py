"""The entry point: `wwbrowser [FOLDER]` opens the window; any other arguments run a command."""

import atexit
import gc
import os
import signal
import sys
from pathlib import Path

_SIGINT_EXIT_CODE = 130
_COMMAND_NAMES = {file.stem for file in (Path(__file__).parent / "cli" / "commands").glob("[!_]*.py")}


def tune_process() -> None:
    # Idle BLAS threads spin on the cores that the kernels' thread pool needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba allocates so many objects that, at the default thresholds, each collection takes 0.1 s.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)


def main() -> None:
    """Run the program. SIGINT exits without a traceback, even if an import converts it into another exception."""
    is_interrupted = False

    def on_interrupt(*_: object) -> None:
        nonlocal is_interrupted
        is_interrupted = True
        sys.unraisablehook = lambda _: os._exit(_SIGINT_EXIT_CODE)
        raise KeyboardInterrupt

    previous_handler = signal.signal(signal.SIGINT, on_interrupt)
    try:
        _run_program()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN if is_interrupted else previous_handler)
        if is_interrupted:
            sys.exit(_SIGINT_EXIT_CODE)


def _run_program() -> None:
    tune_process()
    arguments = sys.argv[1:]
    if len(arguments) > 1 or (arguments and (arguments[0] in _COMMAND_NAMES or arguments[0].startswith("-"))):
        from wwbrowser.cli.app import run_app

        run_app()
    else:
        from wwbrowser.gui.app.main import launch_window

        launch_window(Path(arguments[0]) if arguments else None)


if __name__ == "__main__":
    main()
