from itertools import combinations, pairwise

import pytest

from wwbrowser.duplicates.clustering import cluster_duplicates
from wwbrowser.index.file_records import CaptureTime

UNKNOWN_TIME = CaptureTime(local=0, utc=0)


def make_unknown_times(*hashes_by_quality):
    return dict.fromkeys(hashes_by_quality, UNKNOWN_TIME)


def test_cluster_duplicates_returns_nothing_without_candidate_pairs():
    assert cluster_duplicates([], {(1, 2): True}, make_unknown_times(1, 2)) == ([], [])


@pytest.mark.parametrize(
    ("verified_pairs", "expected"),
    [({(1, 2): True}, ([[1, 2]], [])), ({(1, 2): False}, ([], [])), ({}, ([], [(1, 2)]))],
    ids=["accepted", "rejected", "open"],
)
def test_verdict_decides_whether_pair_is_grouped_or_open(verified_pairs, expected):
    assert cluster_duplicates([(1, 2)], verified_pairs, make_unknown_times(1, 2, 3)) == expected


def test_representative_is_first_in_quality_order():
    pairs = list(combinations([1, 2, 3], 2))
    assert cluster_duplicates(pairs, dict.fromkeys(pairs, True), make_unknown_times(3, 1, 2)) == ([[3, 1, 2]], [])


def test_open_pair_is_sorted_by_hash_whatever_the_quality_order():
    assert cluster_duplicates([(1, 2)], {}, make_unknown_times(2, 1)) == ([], [(1, 2)])


@pytest.mark.parametrize(
    ("extra_verdicts", "expected"),
    [({}, ([[1, 2]], [(1, 3)])), ({(1, 3): True}, ([[1, 2, 3]], [])), ({(1, 3): False}, ([[1, 2]], []))],
    ids=["open", "accepted", "rejected"],
)
def test_neighbour_of_member_needs_verdict_against_representative(extra_verdicts, expected):
    pairs = [(1, 2), (2, 3)]
    verified_pairs = dict.fromkeys(pairs, True) | extra_verdicts
    assert cluster_duplicates(pairs, verified_pairs, make_unknown_times(1, 2, 3)) == expected


def test_chain_of_matches_is_split_into_separate_groups():
    pairs = list(pairwise([1, 2, 3, 4]))
    verified_pairs = dict.fromkeys(pairs, True) | {(1, 3): False}
    assert cluster_duplicates(pairs, verified_pairs, make_unknown_times(1, 2, 3, 4)) == ([[1, 2], [3, 4]], [])


def test_image_that_matches_two_representatives_joins_only_the_better():
    pairs = [(1, 3), (2, 3)]
    verified_pairs = dict.fromkeys(pairs, True) | {(1, 2): False}
    assert cluster_duplicates(pairs, verified_pairs, make_unknown_times(2, 1, 3)) == ([[2, 3]], [])


def test_open_pairs_are_linear_in_group_size():
    hashes = range(1, 21)
    expected_open_pairs = [(1, other) for other in hashes[1:]]
    assert cluster_duplicates(combinations(hashes, 2), {}, make_unknown_times(*hashes)) == ([], expected_open_pairs)


@pytest.mark.parametrize(
    ("first_time", "second_time", "expected_groups"),
    [
        pytest.param(CaptureTime(100, 0), CaptureTime(100, 0), [[1, 2]], id="same local time"),
        pytest.param(CaptureTime(100, 0), CaptureTime(101, 0), [], id="different local times"),
        pytest.param(CaptureTime(100, 0), UNKNOWN_TIME, [[1, 2]], id="member time unknown"),
        pytest.param(UNKNOWN_TIME, CaptureTime(100, 0), [[1, 2]], id="representative time unknown"),
        pytest.param(CaptureTime(7300, 100), CaptureTime(100, 100), [[1, 2]], id="same instant in two zones"),
        pytest.param(CaptureTime(7300, 100), CaptureTime(101, 101), [], id="different instants"),
        pytest.param(CaptureTime(7300, 100), CaptureTime(100, 0), [], id="one zone unknown"),
    ],
)
def test_capture_times_override_accepted_verdict(first_time, second_time, expected_groups):
    assert cluster_duplicates([(1, 2)], {(1, 2): True}, {1: first_time, 2: second_time}) == (expected_groups, [])


def test_pair_with_different_capture_times_is_not_open():
    assert cluster_duplicates([(1, 2)], {}, {1: CaptureTime(100, 0), 2: CaptureTime(101, 0)}) == ([], [])


def test_undated_representative_adopts_capture_time_of_first_dated_member():
    pairs = [(1, 2), (1, 3), (1, 4)]
    capture_times = {1: UNKNOWN_TIME, 2: CaptureTime(100, 0), 3: CaptureTime(101, 0), 4: CaptureTime(100, 0)}
    assert cluster_duplicates(pairs, dict.fromkeys(pairs, True), capture_times) == ([[1, 2, 4]], [])
