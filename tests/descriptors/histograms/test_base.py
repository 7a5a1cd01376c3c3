import numpy as np
from support.descriptor_helpers import score_against_first

from wwbrowser.descriptors.registry import METHODS, get_method


def test_baselines_share_one_key():
    keys = {get_method(name).key for name in METHODS if name.startswith("hist-")}
    assert keys == {get_method("hist-emd:clusters=8").key}


def test_key_depends_on_histogram_settings():
    overrides = ("", "bins=8", "across=2", "down=2", "channels=separate")
    assert len({get_method(f"hist-kl:{override}").key for override in overrides}) == len(overrides)


def test_packed_descriptor_takes_under_three_bytes_per_cell(images):
    method = get_method("hist-kl")
    descriptor = method.extract_descriptor(images[0])
    assert len(method.pack_descriptor(descriptor)) < 3 * len(descriptor)


def test_only_horizontal_blocks_distinguish_mirrored_image():
    pixels = np.zeros((10, 10, 3), np.uint8)
    pixels[:, 5:] = 255
    specs = [f"hist-intersection:{override}" for override in ("", "down=2", "across=2")]
    assert [score_against_first(spec, [pixels, pixels[:, ::-1]])[1] for spec in specs] == [1, 1, 0]
