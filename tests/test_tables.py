"""Tables as text, significance, and attainment bands."""

import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import moo_dispatch as md
from moo_dispatch.metrics.significance import behind_best
from moo_dispatch.reporting.cells import Number
from moo_dispatch.reporting.front_plots import attainment_band
from moo_dispatch.reporting.results import over_seeds
from moo_dispatch.reporting.style import save_figure
from moo_dispatch.reporting.tables import plain_numbers, to_latex, to_markdown, write_spreadsheet
from tests.terminals import SMALL

ROOT = Path(__file__).parent.parent
AWKWARD = pd.DataFrame(
    {
        "Gap (%)": [r"a_b & \input{x}|c", "[1] <b>*x*</b> $^~#", "=1+1", "Müller 港\x1b"],
        "HV": [
            Number(0.81, ".2f", 0.02),
            Number(1200, ","),
            Number(-3.5, "g", significant=True),
            "-",
        ],
    }
)


def test_names_stay_text(tmp_path):
    assert r"a\_b \& {\textbackslash}input\{x\}" in to_latex(AWKWARD)
    assert r"\[1\] \<b\>\*x\*\</b\>" in to_markdown(AWKWARD)
    assert r"\|c" in to_markdown(AWKWARD)
    assert "港" in to_latex(AWKWARD)
    assert "\x1b" not in to_latex(AWKWARD) + to_markdown(AWKWARD)
    write_spreadsheet(AWKWARD, tmp_path / "table.csv")
    assert "\n'=1+1," in (text := (tmp_path / "table.csv").read_text("utf-8"))
    assert text.startswith("\N{BYTE ORDER MARK}")


@pytest.mark.filterwarnings("error")  # a glyph that no font has is a warning
def test_every_name_has_its_legend_entry(tmp_path):
    names = ["_mine", "港口", "a\x1b[2J"]
    fronts = pd.DataFrame({"solver": names, "trucks": 1, "seed": 0, "idle_min_per_qc": 1})

    def draw(axes):
        md.plot_fronts(fronts.assign(empty_m_per_task=2), axes[0])
        assert len(axes[0].get_legend().get_texts()) == len(names)

    save_figure([tmp_path / "fronts.png"], draw)


def test_a_csv_holds_plain_numbers():
    table = pd.read_csv(io.StringIO(plain_numbers(AWKWARD).to_csv()))
    assert table["HV"].tolist()[:3] == [0.81, 1200, -3.5]
    assert table["HV ci95"][0] == 0.02
    assert table["HV significant"].tolist() == [False, False, True, False]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_the_latex_compiles(tmp_path):
    published = [*ROOT.glob("paper_figures/*.tex"), *ROOT.glob("results/*/pareto.tex")]
    tables = [to_latex(AWKWARD, footnote="* at 5%"), to_latex(AWKWARD, "100% of a_b")]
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


@pytest.mark.parametrize(
    ("volumes", "gaps", "note"),
    [
        ([[1.0, 1.0], [0.5, 0.5], [0.25]], ["0.0", "50.0*", "75.0"], "a row with one seed"),
        ([[1.0], [0.5, 0.5], [0.25, 0.25]], ["0.0", "50.0", "75.0"], "No test of significance"),
    ],
)
def test_a_table_says_which_tests_were_made(volumes, gaps, note):
    lines = [(row, value) for row, seeds in enumerate(volumes) for value in seeds]
    measured = pd.DataFrame(lines, columns=["row", "hypervolume"])
    table, text = over_seeds(measured.assign(solver="a", trucks=1, features="thesis"), {})
    assert list(map(str, table["Gap (%)"])) == gaps
    assert (note in text, "*" in text) == (True, "*" in "".join(gaps))


def test_all_the_rows_of_a_table_share_one_scale_whatever_their_seeds():
    runs = md.compare(["random", "rule-sweep"], SMALL, profile="quick", workers=1).runs
    moved = runs[0].model_copy(update={"job": runs[0].job.model_copy(update={"seed": 1})})
    together, apart = (md.Comparison([each, runs[1]]).summary for each in (runs[0], moved))
    assert apart.drop(columns="seed").equals(together.drop(columns="seed"))
    assert apart["igd_plus"][0] > 0


@pytest.mark.parametrize("seeds", [5, 10])
def test_seven_equal_solvers_get_a_false_mark_in_at_most_one_table_of_twenty(seeds):
    tables = np.random.default_rng(0).normal(size=(300, 7, seeds))
    assert np.mean([any(behind_best(table)) for table in tables]) <= 0.05


def test_the_band_lies_between_what_any_seed_and_every_seed_attains():
    runs = pd.DataFrame([(0, 1, 5), (0, 3, 1), (1, 2, 3)], columns=["seed", "a", "b"])
    band = attainment_band(runs, ["a", "b"])
    assert band.index.tolist() == [1, 2, 3]
    assert band.to_numpy().tolist() == [[5, 5], [3, 5], [1, 3]]
