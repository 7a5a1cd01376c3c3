"""Everything that is shown about one pair. The window and the exported figure both draw from it."""

from dataclasses import dataclass
from typing import NamedTuple

from wwbrowser.core.formatting import format_signed, sanitize_text
from wwbrowser.explain.baseline import Standing
from wwbrowser.explain.comparison import Comparison
from wwbrowser.explain.diagrams import UNFOLDED, Step, TreeDiagram, create_plane_diagram, create_unfolded_diagram
from wwbrowser.explain.explanation import Explanation
from wwbrowser.explain.sentences import describe_pair, describe_step


@dataclass(frozen=True, eq=False)
class PairReport:
    comparison: Comparison
    explanation: Explanation
    """The test that the sentence, the links between the images and the numbers describe."""
    diagrams: tuple[TreeDiagram, ...]
    sentence: str
    standing: Standing | None = None

    @property
    def names(self) -> list[str]:
        return [sanitize_text(image.name) for image in self.comparison.images]

    @property
    def statistics(self) -> str:
        tree = self.explanation
        scope = ", rebuilt in this plane" if tree.rebuilt_plane else ""
        return f"Method {sanitize_text(tree.method.spec)}{scope}:  {'  ·  '.join(tree.statistic_labels)}"

    @property
    def plane_result(self) -> str:
        """R and W of a test in a plane, which has no label or gauge, as in the caption of the journal's Fig. 1."""
        result = self.explanation.result
        return f"R = {result.runs}, W = {format_signed(result.statistic)}" * bool(self.explanation.rebuilt_plane)

    def get_text(self, step: Step) -> str:
        return self.sentence if step is Step.RESULT else describe_step(self.explanation, step)

    def select_diagrams(self, step: Step, max_count: int) -> list[TreeDiagram]:
        """A step shows only the tree whose pieces it counts."""
        if step is Step.RESULT:
            return list(self.diagrams[:max_count])
        return [diagram for diagram in self.diagrams if diagram.tree is self.explanation][:1]


class Sheet(NamedTuple):
    """What the explanation panel shows, for export."""

    reports: tuple[PairReport, ...]
    step: Step = Step.RESULT
    max_diagram_count: int = 2


def create_report(
    comparison: Comparison,
    explanation: Explanation,
    layout_name: str | None = None,
    *,
    rebuild: bool = False,
    label: str | None = None,
    standing: Standing | None = None,
) -> PairReport:
    """The diagram `layout_name`, which is a plane or `UNFOLDED`, comes first.

    With `rebuild`, the whole test is repeated in that plane, and so loses its `label` and `standing`.
    """
    is_unfolded = (layout_name or "").title() == UNFOLDED or not (layout_name or explanation.method.uses_colour)
    plane_name = None if is_unfolded else layout_name
    if rebuild:
        explanation, label, standing = explanation.rebuild_in_plane(explanation.get_plane(plane_name)), None, None
    diagrams = [create_plane_diagram(explanation, plane_name)]
    if not rebuild:
        diagrams.insert(0 if is_unfolded else 1, create_unfolded_diagram(explanation))
    text = describe_pair(explanation)
    sentence = f"{label}: {text}" if label else text[0].upper() + text[1:]
    if label and explanation.explainer.cosine_weight:
        sentence = f"{label} in subject: up close, {text}"
    return PairReport(comparison, explanation, tuple(diagrams), sentence, standing)
