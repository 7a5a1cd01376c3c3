import os

import pytest


@pytest.mark.parametrize("name", ["IMG.MOV", "img.xmp", "IMG.JPG.xmp", "IMG.JPG.supplemental-metadata.json", "IMG.CR2"])
def test_file_with_exclusive_companion_is_retained(photo, write_file, classify_files, name):
    write_file("phone/IMG.JPG", write_file("loose/IMG.JPG", photo).read_bytes(), day=1)
    write_file(f"phone/{name}", b"companion")
    assert classify_files() == {"phone/IMG.JPG": "keep", "loose/IMG.JPG": "identical"}
    write_file(f"loose/{name}", b"another companion")
    assert sorted(classify_files().values()) == [
        f"identical: alone has its {name[-4:].strip('.').upper()} file",
        "keep",
    ]
    write_file(f"loose/{name}", b"companion")
    assert sorted(classify_files().values()) == ["identical", "keep"]


def test_file_with_extended_attribute_tag_is_retained(photo, write_file, classify_files):
    tagged = write_file("b.jpg", write_file("a.jpg", photo).read_bytes(), day=1)
    try:
        os.setxattr(tagged, "user.xdg.tags", b"holiday")
    except AttributeError, OSError:
        pytest.skip("needs extended attributes")
    assert classify_files() == {"b.jpg": "keep", "a.jpg": "identical"}
