import json

from PIL import Image
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww


def test_compare_prints_ww_test_result_and_saves_tree(run_cli, tmp_path):
    first_path = save_pixels(tmp_path / "$a_^$.png", make_random_image(1))
    second_path = save_pixels(tmp_path / "写真.png", make_random_image(2))
    arguments = "compare", first_path, second_path, "-m", "blocks"
    report = json.loads(run_cli(*arguments, "--json", "--out", tmp_path / "tree.png", "--plane", "gb")[1])
    expected = ww.ww_test(ww.describe(first_path), ww.describe(second_path))
    assert (report["runs"], report["w"]) == (expected.runs, expected.statistic)
    with Image.open(tmp_path / "tree.png") as figure:
        assert len(figure.getcolors(1 << 24)) > 1000
    assert f"R = {expected.runs}," in run_cli(*arguments)[1]
