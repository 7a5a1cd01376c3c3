from contextlib import closing

import pytest
from support.event_loop import EventLoop


@pytest.fixture
def loop():
    with closing(EventLoop()) as event_loop:
        yield event_loop
