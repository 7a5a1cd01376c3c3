"""Leader clustering: every member is verified against its group's representative, so similarity cannot chain."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from wwbrowser.duplicates.pair_store import Pair, make_pair
from wwbrowser.index.file_records import CaptureTime


def cluster_duplicates(
    candidate_pairs: Iterable[Pair], verified_pairs: Mapping[Pair, bool], capture_times: Mapping[int, CaptureTime]
) -> tuple[list[list[int]], list[Pair]]:
    """Return the groups of two or more pixel hashes, and the open pairs, which need a verdict before those are final.

    `capture_times` has every pixel hash, in descending order of quality. A group starts with its representative.
    """
    neighbours = defaultdict(list)
    for first, second in sorted(candidate_pairs):
        neighbours[first].append(second)
        neighbours[second].append(first)
    assigned: set[int] = set()
    groups, open_pairs = [], []
    for representative, group_time in capture_times.items():
        if representative in assigned or representative not in neighbours:
            continue
        assigned.add(representative)
        members, visited = [representative], set()
        for member in members:
            for other in neighbours[member]:
                # Different capture times mean different exposures, even of a static scene.
                if other in assigned or other in visited or _are_different_seconds(group_time, capture_times[other]):
                    continue
                visited.add(other)
                verdict = verified_pairs.get(make_pair(representative, other))
                if verdict:
                    members.append(other)
                    group_time = group_time if group_time.local else capture_times[other]
                elif verdict is None:
                    open_pairs.append(make_pair(representative, other))
                # An image that awaits a verdict enters no other open pair, which keeps a large group's cost linear.
                if verdict is not False:
                    assigned.add(other)
        if len(members) > 1:
            groups.append(members)
    return groups, open_pairs


def _are_different_seconds(first: CaptureTime, second: CaptureTime) -> bool:
    are_known = bool(first.local and second.local)
    return are_known and first.local != second.local and not (first.utc and first.utc == second.utc)
