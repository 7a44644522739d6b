"""Tables as text, significance, and attainment bands."""

import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from moo_dispatch.metrics.significance import behind_best
from moo_dispatch.reporting.front_plots import OBJECTIVES, attainment_band
from moo_dispatch.reporting.tables import MARK_NOTE, marked_gaps, to_csv, to_latex, to_markdown

ROOT = Path(__file__).parent.parent
AWKWARD = pd.DataFrame(
    {
        "Gap (%)": [r"a_b & \input{x}|c", "[1] <b>*x*</b> $^~#", "=1+1", "Müller 港"],
        "HV": ["0.81 ± 0.02", "1,200", "-3.5*", "-"],
    }
)


def test_names_stay_text():
    assert r"a\_b \& {\textbackslash}input\{x\}" in to_latex(AWKWARD)
    assert r"\[1\] \<b\>\*x\*\</b\>" in to_markdown(AWKWARD)
    assert r"\|c" in to_markdown(AWKWARD)
    assert "\n'=1+1," in to_csv(AWKWARD)


def test_a_csv_holds_plain_numbers():
    table = pd.read_csv(io.StringIO(to_csv(AWKWARD)))
    assert table["HV"].tolist()[:3] == [0.81, 1200, -3.5]
    assert table["HV ci95"][0] == 0.02
    assert table["HV significant"].tolist() == [False, False, True, False]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_the_latex_compiles(tmp_path):
    published = [*ROOT.glob("paper_figures/*.tex"), *ROOT.glob("results/*/pareto.tex")]
    tables = [to_latex(AWKWARD, footnote=MARK_NOTE), to_latex(AWKWARD, "100% of a_b")]
    body = "\n\\clearpage\n".join(tables + [path.read_text(encoding="utf-8") for path in published])
    head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{head}\n{body}\n\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-1500:]


@pytest.mark.parametrize("seed", range(30))
def test_one_rival_is_marked_when_welchs_test_says_so(seed):
    rng = np.random.default_rng(seed)
    samples = [rng.normal(1.5, 1, 4), rng.normal(0, 0.5, 6)]
    assert any(behind_best(samples)) == (ttest_ind(*samples, equal_var=False).pvalue <= 0.05)


def test_more_rivals_need_more_evidence_and_one_seed_gives_none():
    best, near, level = [10, 11, 12], [7.4, 8.4, 9.4], [9, 11, 12]
    assert behind_best([best, near]) == [False, True]
    assert behind_best([best, near, level]) == [False, False, False]
    assert marked_gaps([[1.0, 1.0], [0.5, 0.5], [0.25]]) == ["0.0", "50.0*", "75.0"]


@pytest.mark.parametrize("seeds", [5, 10])
def test_seven_equal_solvers_get_a_false_mark_in_at_most_one_table_of_twenty(seeds):
    tables = np.random.default_rng(0).normal(size=(300, 7, seeds))
    assert np.mean([any(behind_best(table)) for table in tables]) <= 0.05


def test_the_band_lies_between_what_any_seed_and_every_seed_attains():
    runs = pd.DataFrame([(0, 1, 5), (0, 3, 1), (1, 2, 3)], columns=["seed", *OBJECTIVES])
    band = attainment_band(runs)
    assert band.index.tolist() == [1, 2, 3]
    assert band.to_numpy().tolist() == [[5, 5], [3, 5], [1, 3]]
