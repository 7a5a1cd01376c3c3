import pytest

from wwbrowser.core.errors import InputError
from wwbrowser.evaluation.labels import NO_CLASS, infer_class_labels


def infer_class_names(*paths, held_out_count=0):
    classes = infer_class_labels(paths, held_out_count)
    return classes.source, [None if label == NO_CLASS else classes.names[label] for label in classes.labels]


def test_infer_class_labels_uses_first_differing_directory_level():
    result = infer_class_names("all/cats/1.jpg", "all/cats/old/2.jpg", "all/dogs/cats1.jpg", "all/dogs/cats2.jpg")
    assert result == ("subfolders", ["cats", "cats", "dogs", "dogs"])


def test_infer_class_labels_omits_top_level_images_and_single_image_classes():
    _, names = infer_class_names("a/1.jpg", "a/2.jpg", "b/1.jpg", "b/2.jpg", "c/1.jpg", "unlabelled.jpg")
    assert names == ["a", "a", "b", "b", None, None]


@pytest.mark.parametrize("directory", ["", "corel/"])
def test_infer_class_labels_falls_back_to_file_name_prefixes(directory):
    names = "eagles135074.ppm", "Eagles_2.jpg", "red cars (1).png", "red cars-07b.png", "12.jpg", "notes.jp2"
    result = infer_class_names(*(directory + name for name in names))
    assert result == ("file names", ["eagles", "eagles", "red cars", "red cars", None, None])


@pytest.mark.parametrize(
    "paths", [[], ["1.jpg", "2.jpg", "3.jpg", "4.jpg"], ["a/IMG_1.jpg", "a/IMG_2.jpg"], ["a/1.jpg", "b/2.jpg"]]
)
def test_infer_class_labels_rejects_unlabelled_paths_with_instructions(paths):
    with pytest.raises(InputError, match=r"subfolder.*eagles135074"):
        infer_class_labels(paths)


def test_infer_class_labels_requires_more_images_than_held_out_queries():
    paths = [f"{name}/{index}.jpg" for name, size in (("a", 4), ("b", 3), ("c", 2)) for index in range(size)]
    assert infer_class_names(*paths, held_out_count=2)[1] == [*"aaaabbb", None, None]
    with pytest.raises(InputError, match="at least 4 pictures"):
        infer_class_labels(paths, 3)
