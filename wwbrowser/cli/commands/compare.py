from pathlib import Path
from typing import Annotated

import typer

from wwbrowser.cli import options
from wwbrowser.explain.comparison import compare
from wwbrowser.explain.sentences import describe_pair
from wwbrowser.export.dispatch import save
from wwbrowser.export.output_files import FIGURE_SUFFIXES, check_output_file
from wwbrowser.export.tables import format_json


def run_command(
    a: Annotated[Path, typer.Argument(help="A picture.", readable=False)],
    b: Annotated[Path, typer.Argument(help="Another picture.", readable=False)],
    method: options.Method = None,
    as_json: options.AsJson = False,
    out: Annotated[Path | None, typer.Option(help="Draw the tree in a .png, .svg or .pdf file.")] = None,
    plane: Annotated[str | None, typer.Option(help="The plane to draw.", show_default="RG")] = None,
    force: options.Force = False,
) -> None:
    """Test two pictures against each other."""
    if out:
        check_output_file(out, FIGURE_SUFFIXES, overwrite=force)
    comparison = compare(a, b, method)
    methods, explanations = comparison.methods, comparison.explanations
    if out:
        save(comparison, out, plane=plane, overwrite=force)
    if as_json:
        output: dict[str, object] = {"method": methods.spec, "score": comparison.score, "label": comparison.label}
        if explanations:
            result = explanations[0].result
            output |= {"w": comparison.w, "pvalue": comparison.pvalue, "pvalue_kind": methods.pvalue_kind}
            output |= {"runs": result.runs, "expected_runs": result.expected_runs, "shared_pairs": result.shared_pairs}
        print(format_json(output))
        return
    if comparison.label:
        print(f"{comparison.label}: {int(comparison.score)} of 100")
    elif len(explanations) != 1:
        print(f"{methods.spec}: {comparison.score:z.4f}")
    for tree in explanations:
        print(f"{tree.method.spec}: {', '.join(tree.statistic_labels).replace('−', '-')}\n{tree.summary}")
        print(describe_pair(tree).capitalize())
