"""Type aliases that several packages share."""

from typing import Any, NewType

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""8-bit sRGB, with shape (height, width, 3) unless stated otherwise."""
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the image size."""
ImageId = NewType("ImageId", int)
"""The id of one version of a file. It survives a rename; an edit gives the file a new one."""
EntryId = NewType("EntryId", int)
"""The id of a picture in the catalog, which also survives a rebuilt index. Only pictures with user data have one."""
AssetId = NewType("AssetId", int)
"""The id of a file in one index, which survives renames and edits."""
