"""The storage types and functions that the window and the commands may use."""

from wwbrowser.catalog.annotations import Annotations
from wwbrowser.catalog.user_data import FLAGS, MAX_NAME_LENGTH, Kind
from wwbrowser.index.registry import IndexInfo, forget_index, has_index, list_indexes, move_index
from wwbrowser.index.snapshot import ImageRecord, IndexSnapshot
from wwbrowser.indexing.updater import UpdateReport

__all__ = [
    "FLAGS",
    "MAX_NAME_LENGTH",
    "Annotations",
    "ImageRecord",
    "IndexInfo",
    "IndexSnapshot",
    "Kind",
    "UpdateReport",
    "forget_index",
    "has_index",
    "list_indexes",
    "move_index",
]
