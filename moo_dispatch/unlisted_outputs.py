"""Recognising the outputs of release 0.3, which kept no ledger, by their names and contents."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

_LOG = rb"task,type,crane,block,truck,decision,empty_m,loaded_m,dispatched_s,"
_STUDY_TABLE = rb"\\begin\{table\*\}\n\\centering\n\\caption\{.*\n\\resizebox\{\\ifdim\\width>"
# A name, and how such a file starts.
_STARTS = {
    "summary.csv": rb"solver,trucks,seed,hypervolume,hypervolume_minmax,sparsity,points,",
    "fronts.csv": rb"solver,trucks,seed,policy,preference,idle_min_per_qc,",
    "anytime.csv": rb"solver,trucks,seed,stage,episodes,seconds,",
    "lookahead.csv": rb"solver,trucks,seed,preference,decides,decision_ms,",
    "calibration.csv": rb"solver,trucks,seed,preferences,spacing,",
    "comparison.json": rb'\{\s+"format_version": 1,\s+"runs": \[',
    "pareto.md": rb"\| Solver +\| +Trucks \| +Features \|",
    "pareto.tex": rb"\\begin\{tabular\}.*\n\\toprule\nSolver & Trucks & Features &",
    "trace.csv": _LOG,
    "schedule.csv": _LOG,
    "sweep.csv": rb"trucks,policy,preference,finish_median_min,",
    "vessels.csv": rb"trucks,policy,preference,vessel,finish_median_min,",
    "table_4_3.csv": rb"rule,scenario,thesis_s,ours_s,",
    "table_4_4.csv": rb"trucks,tasks,cranes,stacking,yards,thesis_s,",
    "bounds.csv": rb"scenario,trucks,idle_min_per_qc,idle_bound,",
    "report.md": rb"# .*\n\nWritten by `moo-dispatch ",
    "index.md": rb"# Tables and figures\n\nWritten by `python -m benchmarks.figures`",
    "*.htm*": rb"<!doctype html>\n(.*\n){6}<title>.*: moo-dispatch</title>",
    "*.tex": _STUDY_TABLE,
}
_DRAWN = rb"(?s)\x89PNG.{,100}Matplotlib"
_BESIDE_TRACE = ("gantt.png", "terminal.png")


def _bytes(path: Path, last: bool = False) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 2**16) if last else 0)
            return file.read(2**16)
    except OSError:
        return b""


def _starts(path: Path, pattern: bytes) -> bool:
    return bool(re.match(pattern, _bytes(path)))


def _is_figure(pdf: Path) -> bool:
    """Matplotlib dates a PDF unless it is told not to."""
    end = _bytes(pdf, last=True)
    return b"/Creator (Matplotlib" in end and b"/CreationDate" not in end


def _is_output(path: Path) -> bool:
    if any(fnmatchcase(path.name, name) and _starts(path, s) for name, s in _STARTS.items()):
        return True
    if path.suffix in (".md", ".csv"):
        return _starts(path.with_suffix(".tex"), _STUDY_TABLE)
    if path.suffix == ".png" and _starts(path, _DRAWN):
        traced = path.name in _BESIDE_TRACE and _starts(path.with_name("trace.csv"), _LOG)
        return traced or _is_figure(path.with_suffix(".pdf"))
    return path.suffix == ".pdf" and _is_figure(path)


def unlisted_outputs(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.*") if path.is_file() and _is_output(path)]
