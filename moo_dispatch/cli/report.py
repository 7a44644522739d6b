"""The command that writes the HTML report."""

from importlib.util import find_spec
from pathlib import Path

from moo_dispatch.cli.options import note
from moo_dispatch.errors import InputError
from moo_dispatch.files import claim
lazy from moo_dispatch.reporting.html_report import write_html_report


def report(folder: Path, /, *, scenario: str | None = None, out: Path | None = None) -> None:
    """Write one HTML file with a comparison's tables, fronts, curves and replays. It works offline.

    Parameters
    ----------
    folder
        The --out folder of pareto, suite, leaderboard or study.
    scenario
        Whose runs to show, where there are several. By default pareto, or the commonest.
    out
        The file to write; FOLDER/report.html by default.
    """
    if not find_spec("plotly"):
        raise InputError("the report needs Plotly: pip install 'moo-dispatch[report]'")
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must end in .html, unlike {out}")
    out = out or folder / "report.html"
    claim(out.parent, [out.name])
    write_html_report(folder, out, scenario)
    note(f"Wrote {out}")
