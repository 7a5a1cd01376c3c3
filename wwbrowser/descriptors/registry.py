"""The registry of similarity methods, shared by the GUI, the CLI and the evaluation."""

from dataclasses import fields
from urllib.parse import unquote

from wwbrowser.core.errors import InputError
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.histograms.bin_to_bin import ChiSquare, Intersection, Jeffrey, KullbackLeibler
from wwbrowser.descriptors.histograms.emd import EarthMoversDistance
from wwbrowser.descriptors.neural.dinov2 import Dinov2Method
from wwbrowser.descriptors.neural.siglip2 import Siglip2Method
from wwbrowser.descriptors.papers.blocks import BlockAxes, BlockMeans, BlockMeansAndAxes
from wwbrowser.descriptors.papers.dense_pixels import DensePixels
from wwbrowser.descriptors.papers.harris_corners import HarrisCorners
from wwbrowser.descriptors.papers.random_pixels import RandomPatches, RandomPixels
from wwbrowser.descriptors.perceptual.block_features import BlockFeatureMethod, TextureMethod
from wwbrowser.descriptors.perceptual.palette import PaletteMethod
from wwbrowser.descriptors.tiny_image import TinyImage

_INDEXED_METHODS = (Siglip2Method, BlockFeatureMethod, PaletteMethod, TextureMethod, Dinov2Method)
_PAPER_METHODS = (BlockMeansAndAxes, BlockMeans, BlockAxes, RandomPixels, DensePixels, RandomPatches, HarrisCorners)
_BASELINE_METHODS = (Intersection, KullbackLeibler, Jeffrey, ChiSquare, EarthMoversDistance)
METHODS: dict[str, type[SimilarityMethod]] = {
    method.name: method for method in (*_INDEXED_METHODS, *_PAPER_METHODS, *_BASELINE_METHODS)
}
DEFAULT_METHOD = BlockFeatureMethod()
"""It also detects copies and bursts for the other methods, and locates regions for those without blocks."""
PALETTE_METHOD = PaletteMethod()
TEXT_METHOD = Siglip2Method()
DEFAULT_EXTRACTORS = (PALETTE_METHOD, TinyImage())
"""Run with every update: they are cheap once a file is decoded, and serve colours, regions and duplicates."""


def get_extractor_versions() -> dict[str, int]:
    """Return the current version for each first component of a descriptor key."""
    extractors = (*(method() for method in METHODS.values()), *DEFAULT_EXTRACTORS)
    return {extractor.key.partition("/")[0]: extractor.version for extractor in extractors}


def get_method(spec: str | SimilarityMethod) -> SimilarityMethod:
    """Return the method for a name with optional settings, such as `blocks` or `blocks:count=20`."""
    if isinstance(spec, SimilarityMethod):
        return spec
    name, _, assignments = (part.strip() for part in str(spec).partition(":"))
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. The methods are {', '.join(METHODS)}")
    setting_types: dict[str, type] = {setting.name: type(setting.default) for setting in fields(METHODS[name])}
    settings = {}
    for assignment in filter(None, assignments.split(",")):
        setting, _, value = (part.strip() for part in assignment.partition("="))
        if setting not in setting_types:
            raise InputError(f"{name} has no setting {setting!r}. It has {', '.join(setting_types) or 'none'}")
        try:
            settings[setting] = setting_types[setting](unquote(value))
        except ValueError:
            expected_type = "a whole number" if setting_types[setting] is int else "a number"
            raise InputError(f"{name}: {setting} must be {expected_type}, not {value!r}") from None
    return METHODS[name](**settings)
