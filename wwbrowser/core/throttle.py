"""An adaptive rate limit for publishing partial results."""

import time
from collections.abc import Callable

_MIN_INTERVAL_S = 0.35
_MAX_TIME_FRACTION = 0.05


class Throttle:
    """A limit that holds a repeated call, whose cost grows with the collection, to a fraction of the elapsed time."""

    def __init__(self) -> None:
        self._next_call_at = 0.0

    def call_if_due(self, function: Callable[[], object], *, force: bool = False) -> None:
        started_at = time.monotonic()
        if force or started_at > self._next_call_at:
            function()
            ended_at = time.monotonic()
            self._next_call_at = ended_at + max(_MIN_INTERVAL_S, (ended_at - started_at) / _MAX_TIME_FRACTION)
