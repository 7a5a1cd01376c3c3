"""The agreement of the maps and the clusters with the classes of each labelled set, and of all of them together.

Usage: python benchmarks/maps.py    with the model of `semantic` downloaded
"""

from collections import Counter

import numpy as np
from common import REAL_DATA_DIRECTORY, create_temporary_home
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_mutual_info_score

import wwbrowser as ww

SET_NAMES = ("corel1k", "corel20", "things", "textures")
NEIGHBOUR_COUNT = 10


def format_layout(collection: ww.Collection, method: str, layout_name: str) -> str:
    layout = collection.map(method, layout_name)
    classes = np.array([str(path.parent) for path in layout.paths])
    neighbours = KDTree(layout.xy).query(layout.xy, 1 + NEIGHBOUR_COUNT)[1][:, 1:]
    return f"{(classes[neighbours] == classes[:, None]).mean():.2f} ({layout.stress:.2f})"


def report_collection(name: str, collection: ww.Collection, method: str) -> None:
    clusters = collection.find_clusters(method)
    pairs = [(str(path.parent), index) for index, cluster in enumerate(clusters) for path in cluster.paths]
    majorities = [Counter(path.parent for path in cluster.paths).most_common(1)[0] for cluster in clusters]
    purity, information = (
        sum(count for _, count in majorities) / len(pairs),
        adjusted_mutual_info_score(*zip(*pairs, strict=True)),
    )
    layouts = " | ".join(format_layout(collection, method, layout_name) for layout_name in ("kruskal", "neighbours"))
    print(f"| {name} | `{method}` | {layouts} | {len(clusters)} | {purity:.2f} | {information:.2f} |", flush=True)
    if name in SET_NAMES and any(cluster.label for cluster in clusters):
        print(
            ", ".join(f"{path.name}: {cluster.label}" for (path, _), cluster in zip(majorities, clusters, strict=True))
        )


def main() -> None:
    print("| set | method | kruskal (stress) | neighbours (stress) | clusters | purity | AMI |")
    with create_temporary_home():
        for name, set_names in (*((name, [name]) for name in SET_NAMES), ("all four", SET_NAMES)):
            with ww.Collection([REAL_DATA_DIRECTORY / set_name for set_name in set_names]) as collection:
                for method in ("look", "semantic"):
                    report_collection(name, collection, method)


if __name__ == "__main__":
    main()
