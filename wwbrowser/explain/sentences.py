"""Plain sentences about a pair: what matches and what does not, and each step of the test."""

import numpy as np

from wwbrowser.core.formatting import format_count, format_signed
from wwbrowser.core.typing import Array, Mask
from wwbrowser.explain.diagrams import Step
from wwbrowser.explain.explanation import Explanation
from wwbrowser.imaging.colour_names import COLOUR_NAMES, classify_colours

_BAND_NAMES = ("upper", "middle", "lower")
# A kind of part is mentioned if it covers this fraction of an image, and this fraction of it is linked, or is not.
_MIN_COVERAGE, _MIN_LINKED_FRACTION, _MAX_UNLINKED_FRACTION = 0.12, 0.3, 0.25
_MIN_DOMINANT_FRACTION = 0.58


def describe_pair(explanation: Explanation) -> str:
    """Return one sentence, without a capital, on which parts have links to the other image and which have none."""
    names, sides, is_linked = _name_parts(explanation), explanation.sample_indices, explanation.linked_mask
    kinds = [(side, str(name), (sides == side) & (names == name)) for side in (0, 1) for name in np.unique(names)]
    kinds = [(side, name, mask) for side, name, mask in kinds if mask.sum() >= _MIN_COVERAGE * (sides == side).sum()]
    linked_kinds = [
        (name, mask & is_linked) for _, name, mask in kinds if is_linked[mask].mean() >= _MIN_LINKED_FRACTION
    ]
    matching = _select_largest(linked_kinds)
    unlinked_kinds = [
        kind for kind in kinds if kind[1] not in matching and is_linked[kind[2]].mean() <= _MAX_UNLINKED_FRACTION
    ]
    first, second = (
        "".join(_select_largest([kind[1:] for kind in unlinked_kinds if kind[0] == side])[:1]) for side in (0, 1)
    )
    owners = {"their": first} if first == second else {"the first’s": first, "the second’s": second}
    unmatched = " and ".join(f"{owner} {name}" for owner, name in owners.items() if name)
    if not matching:
        return f"few parts match, and {unmatched} parts have no counterpart." if unmatched else "few parts match."
    group, fraction = max(explanation.group_fractions.items(), key=lambda item: item[1], default=("", 0))
    text = f"the {' and '.join(matching)} parts match" + f", mostly in {group}" * (fraction >= _MIN_DOMINANT_FRACTION)
    return f"{text}, but {unmatched} parts do not." if unmatched else f"{text}, and no large part lacks a counterpart."


def describe_step(explanation: Explanation, step: Step) -> str:
    result, explainer = explanation.result, explanation.explainer
    match step:
        case Step.BLOCKS if explainer.is_tiled:
            block_count = len(np.unique(explanation.provenances[1].boxes, axis=0))
            return f"Cut each picture into {format_count(block_count, 'block')}."
        case Step.BLOCKS:
            return f"Take {format_count(len(explanation.provenances[1].boxes), 'sample')} from each picture."
        case Step.POINTS:
            node_count, dimension_count = explanation.points.shape
            return f"They give {node_count} points in {dimension_count} dimensions. Alike parts lie close together."
        case Step.TREE:
            return f"Join all points by the shortest tree, whichever picture they are from: {len(result.edges)} edges."
        case Step.CUT:
            return f"Cut the {format_count(result.runs - 1, 'edge')} between the two pictures."
        case _:
            return (
                f"Count the pieces: R = {result.runs}, where an even mix would give {result.expected_runs:.4g}. "
                f"So W = {format_signed(result.statistic)}."
            )


def _name_parts(explanation: Explanation) -> Array:
    """Return each node's colour name or, for a method that is blind to colour, its horizontal band."""
    if not explanation.method.uses_colour:
        return np.array(_BAND_NAMES)[(1.5 * explanation.boxes[:, 1::2].sum(axis=1)).astype(int).clip(0, 2)]
    colours = np.array([patch[::3, ::3].mean(axis=(0, 1)) for patch in explanation.patches])
    return np.array(COLOUR_NAMES)[classify_colours(colours)]


def _select_largest(kinds: list[tuple[str, Mask]]) -> list[str]:
    return list(dict.fromkeys(name for name, _ in sorted(kinds, key=lambda kind: -kind[1].sum())))[:2]
