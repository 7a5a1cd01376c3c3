"""The reasons why a file is not removed by default. Users see these strings, and the index stores them as verdicts."""

type Verdicts = dict[tuple[int, int], str]
"""By the file hashes (retained, candidate): the reason why the candidate is not a copy, or "" if it is one."""

DIFFERENT_PIXELS = "has other pixels"
DIFFERENT_ASPECT_RATIO = "has another shape"
DIFFERENT_CAPTURE_TIME = "taken at another time"
MORE_DETAIL = "has detail of its own"
EQUAL_DETAIL = "may be the original"
ENLARGEMENT = "is an enlargement"
MORE_FRAMES = "has more frames"
FEWER_FRAMES = "has fewer frames"
DIFFERENT_FRAMES = "has other frames"
HIGH_BIT_DEPTH = "has over 8 bits"
RAW_FILE = "is a RAW file"
UNREADABLE = "could not be checked"
REFERENCE_MISSING = "its match is gone or offline"
PENDING = "not checked yet"
ONLY_REAL_FILE = "is the real file"
OUTSIDE_COLLECTION = "lies outside the collection"
MANAGED_LIBRARY = "is in another program's library"
KEPT = "is marked to stay"
PROTECTED_DIRECTORY = "is in a protected folder"
REFERENCE_DIRECTORY = "is in the earlier of the chosen folders"

USER_PROTECTIONS = frozenset({KEPT, PROTECTED_DIRECTORY, REFERENCE_DIRECTORY})
"""A file with one of these is preferred, so that its copies elsewhere can go."""
INFERIOR = frozenset({"", ENLARGEMENT, FEWER_FRAMES})
"""The verdicts by which the candidate is the inferior file of its pair."""


def describe_exclusive(category: str) -> str:
    return f"alone has {category}"
