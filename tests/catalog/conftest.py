import pytest

import wwbrowser as ww


@pytest.fixture
def collection(image_directory):
    with ww.Collection(image_directory) as collection:
        yield collection
