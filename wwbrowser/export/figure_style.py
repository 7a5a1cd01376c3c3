"""The matplotlib style and the file output that all figures share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.image import imsave

from wwbrowser.core.typing import Pixels
from wwbrowser.export.output_files import replace_file

_DPI = 160
# Used, where installed, for the characters in file names that matplotlib's default font lacks.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Droid Sans Fallback", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_STYLE = {
    "font.family": ["DejaVu Sans", *sorted(set(get_font_names()) & set(_FALLBACK_FONTS), key=_FALLBACK_FONTS.index)],
    # Dollar signs in file names must not start mathtext.
    "text.parse_math": False,
    "font.size": 9,
    "image.composite_image": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa0a8",
    "xtick.color": "#5d636b",
    "ytick.color": "#5d636b",
    "legend.frameon": False,
}


@contextmanager
def write_figure(path: Path, width_inches: float, height_inches: float) -> Iterator[Figure]:
    """Yield an empty figure, and write it to `path` when the block ends."""
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width_inches, height_inches), dpi=_DPI, layout="constrained")
        yield figure
        with replace_file(path) as temporary_path:
            figure.savefig(temporary_path, format=path.suffix[1:].lower(), metadata=_build_metadata(path))


def save_pixels(pixels: Pixels, path: Path) -> None:
    """Write `pixels` unscaled and without a figure, which would need several times the memory."""
    with replace_file(path) as temporary_path:
        imsave(temporary_path, pixels, dpi=_DPI, format=path.suffix[1:].lower(), metadata=_build_metadata(path))


def _build_metadata(path: Path) -> dict[str, str]:
    return {"Software" if path.suffix.lower() == ".png" else "Creator": "wwbrowser"}
