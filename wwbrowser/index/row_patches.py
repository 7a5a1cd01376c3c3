"""Small changes to a large artifact that has one row for each image, so that it need not be rewritten.

Such an artifact has the array `image_ids`, further arrays with as many rows, and perhaps scalars. A patch has the new
and changed rows, the scalars, and the whole order of the images as runs of the base's rows.
"""

from collections.abc import Sequence

import numpy as np

from wwbrowser.core.typing import Array, Integers

type Arrays = dict[str, Array]

_IDS = "image_ids"
# Its values are row indices, or -1. A patch stores them as image ids, which do not shift.
_LINKS = "neighbours"
_BATCH_SIZE = 16_384


def create_patch(base_ids: Integers, previous: Arrays, current: Arrays) -> Arrays:
    """Return the patch that turns `previous`, which is the base with its patches so far, into `current`."""
    image_ids = current[_IDS]
    previous_rows = _find_rows(previous[_IDS], image_ids)
    is_changed, new_rows = previous_rows < 0, np.append(_find_rows(image_ids, previous[_IDS]), -1)
    for name, array in current.items():
        for start in range(0, len(image_ids) * bool(array.ndim), _BATCH_SIZE):
            batch = slice(start, start + _BATCH_SIZE)
            old = previous[name][previous_rows[batch]]
            is_changed[batch] |= (
                ((new_rows[old] if name == _LINKS else old) != array[batch]).reshape(len(old), -1).any(axis=1)
            )
    patch = {name: array[is_changed] if array.ndim else array for name, array in current.items()}
    if _LINKS in patch:
        patch[_LINKS] = np.append(image_ids, 0)[patch[_LINKS]]
    # An image that the base lacks is represented by its id, past the base's rows.
    base_rows = _find_rows(base_ids, image_ids)
    sources = np.where(base_rows < 0, len(base_ids) + image_ids, base_rows)
    starts = np.flatnonzero(np.diff(sources, prepend=-2) != 1)
    return patch | {"run_starts": sources[starts], "run_lengths": np.diff(starts, append=len(sources))}


def apply_patches(base: Arrays, patches: Sequence[Arrays]) -> Arrays:
    if not patches:
        return base
    base_ids, starts, lengths = base[_IDS], patches[-1]["run_starts"], patches[-1]["run_lengths"]
    sources = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
    base_rows = np.minimum(sources, len(base_ids) - 1)
    image_ids = np.where(sources < len(base_ids), base_ids[base_rows], sources - len(base_ids))
    result = {name: array[base_rows] if array.ndim else patches[-1][name] for name, array in base.items()}
    if _LINKS in base:
        result[_LINKS] = np.append(_find_rows(image_ids, base_ids), -1).astype(base[_LINKS].dtype)[result[_LINKS]]
    patched_ids = np.concatenate([patch[_IDS] for patch in patches])
    # The latest version of each row that is still present.
    latest = len(patched_ids) - 1 - np.unique(patched_ids[::-1], return_index=True)[1]
    rows = _find_rows(image_ids, patched_ids[latest])
    for name, array in result.items():
        if array.ndim:
            values = np.concatenate([patch[name] for patch in patches])[latest[rows >= 0]]
            array[rows[rows >= 0]] = _find_rows(image_ids, values) if name == _LINKS else values
    return result


def _find_rows(image_ids: Integers, searched_ids: Integers) -> Integers:
    """Return the index of each of `searched_ids` in `image_ids`, or -1."""
    rows = np.full(max(image_ids.max(initial=0), searched_ids.max(initial=0)) + 1, -1)
    rows[image_ids] = np.arange(len(image_ids))
    return rows[searched_ids]
