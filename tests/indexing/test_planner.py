"""Update planning from plain values, without a file system or a database."""

import pytest

from wwbrowser.index.file_records import FailedFile, FileStat, IndexedFile, MatchedFile
from wwbrowser.indexing.planner import ExtractionJob, UpdatePlan, find_ancestor, find_offline_paths, plan_update
from wwbrowser.indexing.scanner import ScanResult

STAT = FileStat(size=100, mtime_ns=5, ctime_ns=6, inode=7)
INDEXED = IndexedFile(image_id=1, stat=STAT, file_hash=111)
EMPTY_PLAN = UpdatePlan(set(), [])
NOW_S = 1000


def build_plan(scanned, indexed, *, failures=(), offline=(), complete_ids=None):
    """Call `plan_update`. By default every indexed image has all its descriptors."""
    if complete_ids is None:
        complete_ids = {file.image_id for file in indexed.values()}
    failed_files = {failure.path: failure for failure in failures}
    return plan_update(ScanResult(scanned), offline, indexed, failed_files, complete_ids, NOW_S)


@pytest.mark.parametrize("stat", [STAT, STAT._replace(inode=99)], ids=["same stat", "remounted"])
def test_unchanged_file_needs_no_work(stat):
    assert build_plan({"a.jpg": stat}, {"a.jpg": INDEXED}) == EMPTY_PLAN


def test_new_files_are_read_in_natural_sort_order():
    plan = build_plan(dict.fromkeys(["img10.jpg", "IMG2.jpg", "a/z.jpg"], STAT), {})
    assert plan.jobs == [ExtractionJob(path, STAT) for path in ("a/z.jpg", "IMG2.jpg", "img10.jpg")]


@pytest.mark.parametrize("field_name", ["size", "mtime_ns", "ctime_ns"])
def test_changed_stat_is_checked_against_stored_file_hash(field_name):
    stat = STAT._replace(**{field_name: 999})
    assert build_plan({"a.jpg": stat}, {"a.jpg": INDEXED}).jobs == [ExtractionJob("a.jpg", stat, {111: 1})]


@pytest.mark.parametrize("stat", [STAT, STAT._replace(mtime_ns=999)], ids=["unchanged", "touched"])
def test_image_with_missing_descriptor_is_decoded(stat):
    assert build_plan({"a.jpg": stat}, {"a.jpg": INDEXED}, complete_ids=()).jobs == [ExtractionJob("a.jpg", stat)]


def test_outdated_image_is_read_again():
    outdated = INDEXED._replace(outdated_pixel_hash=0)
    assert build_plan({"a.jpg": STAT}, {"a.jpg": outdated}).jobs == [ExtractionJob("a.jpg", STAT, outdated=outdated)]


def test_unknown_ctime_is_filled_in_without_reading():
    plan = build_plan({"a.jpg": STAT}, {"a.jpg": INDEXED._replace(stat=STAT._replace(ctime_ns=0))})
    assert plan == UpdatePlan(set(), [], matched_files=[MatchedFile("a.jpg", STAT, 1)])


def test_renamed_file_is_matched_by_inode():
    stat = STAT._replace(ctime_ns=999)
    plan = build_plan({"b.jpg": stat}, {"a.jpg": INDEXED})
    assert plan == UpdatePlan(set(), [], matched_files=[MatchedFile("b.jpg", stat, 1)])


def test_renamed_file_with_missing_descriptor_is_matched_and_decoded():
    plan = build_plan({"b.jpg": STAT}, {"a.jpg": INDEXED}, complete_ids=())
    assert plan == UpdatePlan(set(), [], [ExtractionJob("b.jpg", STAT)], [MatchedFile("b.jpg", STAT, 1)])


def test_only_one_hard_link_is_matched_by_inode():
    plan = build_plan({"b.jpg": STAT, "c.jpg": STAT}, {"a.jpg": INDEXED})
    assert plan.matched_files == [MatchedFile("b.jpg", STAT, 1)]
    assert [job.path for job in plan.jobs] == ["c.jpg"]


def test_zero_inode_is_not_matched():
    stat = STAT._replace(inode=0)
    plan = build_plan({"b.jpg": stat}, {"a.jpg": INDEXED._replace(stat=stat)})
    assert plan == UpdatePlan({1}, [], [ExtractionJob("b.jpg", stat, {111: 1})])


@pytest.mark.parametrize(("deleted_count", "size", "expected_count"), [(64, 100, 64), (65, 100, 0), (1, 101, 0)])
def test_move_candidates_have_same_size_and_bounded_count(deleted_count, size, expected_count):
    indexed = {f"{i}.bmp": IndexedFile(i, STAT, 1000 + i) for i in range(deleted_count)}
    (job,) = build_plan({"new.bmp": STAT._replace(size=size, inode=99)}, indexed).jobs
    assert job.ids_by_file_hash == {1000 + i: i for i in range(expected_count)}


def test_missing_files_are_deleted_unless_offline():
    indexed = {"drive/a.jpg": INDEXED, "drive2/a.jpg": INDEXED._replace(image_id=2)}
    failures = [FailedFile(path, STAT, "invalid") for path in ("drive/b.jpg", "drive2/b.jpg")]
    assert build_plan({}, indexed, failures=failures, offline={"drive"}) == UpdatePlan({2}, ["drive2/b.jpg"])
    assert build_plan({}, indexed, failures=failures, offline={""}) == EMPTY_PLAN


def test_offline_image_is_not_a_move_candidate():
    stat = STAT._replace(inode=99)
    plan = build_plan({"copy.jpg": stat}, {"drive/a.jpg": INDEXED}, offline={"drive"})
    assert plan.jobs == [ExtractionJob("copy.jpg", stat)]


@pytest.mark.parametrize(("retry_at", "is_retried"), [(None, False), (0, True), (NOW_S, True), (NOW_S + 1, False)])
def test_failed_file_is_retried_when_due(retry_at, is_retried):
    plan = build_plan({"a.jpg": STAT}, {}, failures=[FailedFile("a.jpg", STAT, "I/O error", retry_at)])
    assert plan.jobs == ([ExtractionJob("a.jpg", STAT, is_retry=True)] if is_retried else [])


@pytest.mark.parametrize(
    ("indexed", "complete_ids", "expected"),
    [(INDEXED, {1}, {111: 1}), (INDEXED, (), {}), (INDEXED._replace(outdated_pixel_hash=5), {1}, {})],
)
def test_retry_reuses_only_complete_and_current_image(indexed, complete_ids, expected):
    failures = [FailedFile("a.jpg", STAT, "I/O error", 0)]
    plan = build_plan({"a.jpg": STAT}, {"a.jpg": indexed}, failures=failures, complete_ids=complete_ids)
    assert plan.jobs == [ExtractionJob("a.jpg", STAT, expected, is_retry=True)]


def test_permanently_failed_file_is_read_after_it_changes():
    stat = STAT._replace(size=200)
    plan = build_plan({"a.jpg": stat}, {}, failures=[FailedFile("a.jpg", STAT, "truncated")])
    assert plan.jobs == [ExtractionJob("a.jpg", stat)]


def test_find_offline_paths_distinguishes_unmounted_from_emptied():
    scan = ScanResult(
        directory_inodes={"": 1, "emptied": 2, "unmounted": 3, "recreated": 4},
        empty_directories={"emptied", "unmounted"},
        unreachable_paths={"denied": "Permission denied"},
    )
    assert find_offline_paths(scan, {"": 1, "emptied": 2, "unmounted": 8, "recreated": 9}) == {"unmounted", "denied"}


@pytest.mark.parametrize(("inode", "expected"), [(0, {""}), (1, set())])
def test_empty_root_is_offline_only_without_inodes(inode, expected):
    assert find_offline_paths(ScanResult(directory_inodes={"": inode}, empty_directories={""}), {"": inode}) == expected


@pytest.mark.parametrize(
    ("ancestors", "expected"), [({"a", "a/b"}, "a/b"), ({"a/b/c.jpg"}, "a/b/c.jpg"), ({""}, ""), ({"a/b/c"}, None)]
)
def test_find_ancestor_returns_nearest_by_whole_components(ancestors, expected):
    assert find_ancestor("a/b/c.jpg", ancestors) == expected
