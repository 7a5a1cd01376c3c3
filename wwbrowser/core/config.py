"""The size limits and timeouts at which indexing and search change strategy."""

from dataclasses import dataclass


@dataclass
class Config:
    """Tuning parameters. Counts are numbers of images."""

    max_exhaustive_count: int = 2500
    """Up to this collection size, a search scores every image."""
    min_shortlist_size: int = 560
    candidates_per_result: int = 8
    mean_colour_candidate_count: int = 48
    expansion_seed_count: int = 50
    """The graph neighbours of this many top candidates join the shortlist."""
    scoring_chunk_size: int = 2048
    max_graph_rebuild_count: int = 4096
    """Up to this size the k-NN graph is rebuilt after each change, and so depends on the images alone."""
    min_approximate_pair_count: int = 1_000_000_000
    """From this product of the new and all images, the graph's candidates come from an approximate index."""
    max_full_layout_count: int = 2000
    """Up to this size a map fits every pair; beyond it, images are positioned relative to landmarks."""
    max_landmark_count: int = 600
    min_snapshot_cache_count: int = 5000
    min_concurrent_scan_count: int = 30_000
    min_partial_duplicates_count: int = 3000
    """A smaller collection finishes in seconds, so its groups are reported once, in name order."""
    decode_timeout_s: float = 20.0
    """The base timeout for one file, which is scaled up with its size."""
    cluster_timeout_s: float = 15.0
