from dataclasses import replace

from support.image_factory import make_random_image

import wwbrowser as ww


def test_tree_figure_title_states_method_and_whether_tree_was_rebuilt(tmp_path):
    comparison = ww.compare(make_random_image(0), make_random_image(1), "blocks:count=12")
    rebuilt_comparison = replace(comparison, explanations=(comparison.explanations[0].rebuild_in_plane((0, 1)),))
    for result, is_rebuilt in ((comparison, False), (rebuilt_comparison, True)):
        ww.save(result, tmp_path / "tree.svg")
        svg_text = (tmp_path / "tree.svg").read_text()
        assert "Method blocks:count=12" in svg_text
        assert ("rebuilt in this plane" in svg_text) == is_rebuilt


def test_tree_figure_caption_starts_with_the_score_label(tmp_path):
    comparison = ww.compare(make_random_image(0), make_random_image(1))
    ww.save(comparison, tmp_path / "tree.svg")
    assert f"{comparison.label}: " in (tmp_path / "tree.svg").read_text()
