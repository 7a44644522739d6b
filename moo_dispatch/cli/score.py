"""The command that scores fronts from files."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from moo_dispatch.cli.options import AsJson, comma_list, print_json
from moo_dispatch.errors import InputError
lazy from moo_dispatch.metrics.fronts import Box, nondominated
lazy from moo_dispatch.metrics.indicators import hypervolume, sparsity
lazy from moo_dispatch.reading.front_files import read_fronts


def score(
    *files: Path,
    reference: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    columns: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Give the hypervolume and sparsity of fronts. Every objective is minimised.

    Parameters
    ----------
    files
        CSV files or workbooks with a column per objective, or a fronts.csv from pareto.
    reference
        The reference point, such as 30,900; values then stay as they are. Without it they are
        min-max normalised over all the fronts given, as in the thesis.
    columns
        The objectives' columns, with commas between, if the files have others too.
    """
    if not files:
        raise InputError("score needs at least one file")
    corner = None if reference is None else comma_list("--reference", reference, float)
    fronts = read_fronts(files, comma_list("--columns", columns, str) if columns else ())
    box, scores = Box.min_max([front.points for front in fronts]), []
    for front in fronts:
        points = nondominated(front.points if corner else box.normalise(front.points))
        measures = {"hypervolume": hypervolume(points, corner), "sparsity": sparsity(points)}
        scores.append({"front": front.name, **measures, "points": len(points)})
        scores[-1]["objectives"] = list(front.columns)
    if as_json:
        print_json(scores)
    else:
        line = "{front}: hypervolume {hypervolume:.6g}, sparsity {sparsity:.6g}, {points} points"
        for row, front in zip(scores, fronts, strict=True):
            print(line.format(**row), "in", ", ".join(front.columns))
