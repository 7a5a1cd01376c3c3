import pytest
from support.image_factory import make_flat_image

from wwbrowser import InputError
from wwbrowser.search.palettes import palette_of, parse_palette, render_palette

RED_ON_WHITE = ((0xFFFFFF, 0.75), (0xC0392B, 0.25))


@pytest.mark.parametrize(
    "colours",
    ["#FFF:3 c0392b", "fff : 1.5, #C0392B:.5", ["fff:2", "ffffff", 0xC0392B], {"#fff": 3, "#c0392b": 1}, RED_ON_WHITE],
)
def test_parse_palette_accepts_text_lists_and_mappings(colours):
    assert parse_palette(colours) == RED_ON_WHITE


@pytest.mark.parametrize(
    "colours",
    ["", "red", "#12345", "fff:0", "fff:-1", "fff:x", "fff:nan", "111 222 333 444 555 666", [-1], [(1, 2, 3)], 7],
)
def test_parse_palette_rejects_invalid_colours(colours):
    with pytest.raises(InputError):
        parse_palette(colours)


def test_palette_of_inverts_render_palette():
    assert palette_of(render_palette(RED_ON_WHITE)) == RED_ON_WHITE


def test_palette_of_single_pixel_is_its_colour():
    assert palette_of(make_flat_image((1, 2, 3), (1, 1))) == ((0x010203, 1),)
