from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.duplicates.detector import find_duplicates
from wwbrowser.duplicates.groups import count_freed_bytes


def test_count_freed_bytes_ignores_symlinks_and_remaining_hard_links(tmp_path):
    first = save_pixels(tmp_path / "a.png", make_random_image(0))
    (tmp_path / "b.png").hardlink_to(first)
    (tmp_path / "c.png").symlink_to(first)
    with ww.Collection(tmp_path) as collection:
        collection.update("blocks")
        (group,) = find_duplicates(collection.service.load_context()).groups
    assert (count_freed_bytes(group[1:]), count_freed_bytes(group)) == (0, first.stat().st_size)
