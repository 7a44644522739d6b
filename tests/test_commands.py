"""The commands, as a user meets them."""

import json
import subprocess
import sys

import pandas as pd
import pytest

from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.policies.rules import RULES
from moo_dispatch.reporting.episode_files import write_trace
from moo_dispatch.simulator.outcomes import Outcomes
from moo_dispatch.terminal.long_scenarios import LONG_SCENARIOS

TINY = ("--trucks", 14, "--cranes", 4, "--tasks", 48)
IMAGE_MARKS = {".png": b"\x89PNG", ".pdf": b"%PDF"}


def is_image(path):
    return path.read_bytes().startswith(IMAGE_MARKS[path.suffix])


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    out = tmp_path_factory.mktemp("pareto")
    options = ["--trucks", "7", "--profile", "quick", "--repeats", "2", "--out", str(out)]
    command = [
        sys.executable,
        "-m",
        "benchmarks.pareto",
        *options,
        "--solvers",
        "pamoo-es,rule-sweep",
    ]
    return out, [
        subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2)
    ]


def test_pareto_writes_the_promised_files_and_reuses_its_runs(comparison):
    out, (first, second) = comparison
    assert first.stdout == second.stdout == (out / "pareto.md").read_text(encoding="utf-8")
    assert (first.stderr.count("reused"), second.stderr.count("reused")) == (0, 4)
    assert "±" in first.stdout
    assert is_image(out / "pareto.png")
    assert is_image(out / "pareto.pdf")
    assert r"\toprule" in (out / "pareto.tex").read_text()
    assert (
        (out / "summary.csv")
        .read_text()
        .startswith(
            "solver,trucks,seed,hypervolume,hypervolume_minmax,sparsity,points,episodes,seconds"
        )
    )
    assert (
        (out / "fronts.csv")
        .read_text()
        .startswith("solver,trucks,seed,policy,preference,idle_min_per_qc,empty_m_per_task")
    )


def test_evaluate_gives_a_saved_policys_row_of_the_front(comparison, cli):
    out, _ = comparison
    row = pd.read_csv(out / "fronts.csv").iloc[3]
    options = ("--trucks", 7, "--episodes", 16, "--preference", row["preference"], "--json")
    result = json.loads(cli("evaluate", out / row["policy"], *options)[1])
    assert result["idle_min_per_qc"] == pytest.approx(row["idle_min_per_qc"])
    assert result["empty_m_per_task"] == pytest.approx(row["empty_m_per_task"])
    assert result["idle_total_s"] == pytest.approx(result["idle_min_per_qc"] * 60 * 28)
    assert (result["episodes"], result["tasks"]) == (16, 700)


def test_score_gives_the_summarys_figures_from_the_fronts(comparison, cli):
    out, _ = comparison
    summary = pd.read_csv(out / "summary.csv")
    scores = pd.DataFrame(json.loads(cli("score", out / "fronts.csv", "--json")[1]))
    assert list(scores["hypervolume"]) == pytest.approx(list(summary["hypervolume_minmax"]))
    assert list(scores["points"]) == list(summary["points"])


def test_evaluate_plots_the_response_to_a_schedule(comparison, cli, tmp_path):
    out, _ = comparison
    policy = out / pd.read_csv(out / "fronts.csv")["policy"][0]
    plot = tmp_path / "response.png"
    assert cli("evaluate", policy, *TINY, "--schedule", "0:0,8:1", "--plot", plot)[0] == 0
    assert is_image(plot)


def test_evaluate_is_the_same_on_any_number_of_workers_and_differs_by_seed_and_split(cli):
    def run(*options):
        return cli("evaluate", "random", "--episodes", 100, "--json", *options)[1]

    assert run("--workers", 1) == run("--workers", 3)
    assert len({run(), run("--seed", 1), run("--split", "validation")}) == 3


def test_evaluate_shows_the_formula_and_the_bounds(cli):
    out = cli("evaluate", "supply-demand", *TINY, "--episodes", 4, "--bounds")[1]
    assert "cycle_s * (supply - demand)" in out
    assert out.count("lower bound") == len(Outcomes._fields)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("pamoo-es --tasks 56", {"policy": "pamoo-es", "preference": 0.5, "seed": 0}),
        (
            "pamoo-es --preference 0.7 --seed 3",
            {"policy": "pamoo-es", "preference": 0.7, "seed": 3},
        ),
        ("gp --split validation", {"split": "validation", "uses_preference": False}),
        (
            "pamoo-es --objectives turnaround,idle,empty --preference 2,1,1",
            {"preference": [0.5, 0.25, 0.25]},
        ),
    ],
)
def test_evaluate_names_what_ran_and_every_setting(options, expected, cli):
    result = json.loads(cli("evaluate", *options.split(), "--episodes", 1, "--json")[1])
    assert result | expected == result
    assert {"turnaround_min", "longest_wait_min"} < set(result)
    homes = {"pamoo-es": "generated", "gp": "config-1, config-2"}
    assert result["trained_on"].startswith(homes[result["policy"]])


def test_evaluate_counts_the_cranes_of_a_work_list(cli, tmp_path):
    rows = [f"{n},QC{n % 8},A{n % 3},LOAD" for n in range(16)]
    (tmp_path / "list.csv").write_text("\n".join(["id,crane,block,type", *rows]))
    result = cli("evaluate", "random", "--work-list", tmp_path / "list.csv", "--json")[1]
    assert json.loads(result)["cranes"] == 8


def test_the_published_table_has_a_default_folder_of_its_own(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for options in (["--solvers", "rule-sweep"], ["--published"]):
        assert cli("pareto", "--profile", "quick", *options)[0] == 0
    assert len(list(tmp_path.glob("results/local/*/pareto.md"))) == 2


def test_trace_writes_a_table_and_two_drawings(cli, tmp_path):
    assert cli("trace", "dedicated", "--scenario", "config-2", "--out", tmp_path)[0] == 0
    assert len(pd.read_csv(tmp_path / "trace.csv")) == 400
    assert is_image(tmp_path / "gantt.png")
    assert is_image(tmp_path / "terminal.png")


def test_the_trace_of_a_day_has_its_calls(tmp_path):
    scenario = LONG_SCENARIOS["day-feeder"]
    write_trace(RULES["dedicated"], Sample(scenario, 1), 0.5, tmp_path)
    calls, trace = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("calls", "trace"))
    finishes = trace.groupby("vessel")["quay_end_s"].max()[calls["vessel"]]
    assert list(calls["finish_s"]) == pytest.approx(list(finishes))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("pareto --trucks 0", "trucks"),
        ("pareto --trucks many", "--trucks"),
        ("pareto --solvers pamoo,magic", "unknown solver 'magic'"),
        ("pareto --profile slow", "--profile"),
        ("pareto --workers 0", "--workers"),
        ("pareto --seed -1", "--seed"),
        ("pareto --out damaged.json/folder", "can't write to damaged.json"),
        ("evaluate damaged.json", "damaged.json"),
        ("evaluate missing.safetensors", "missing.safetensors"),
        ("evaluate magic", "unknown policy 'magic'"),
        ("evaluate random --scenario atlantis", "unknown scenario"),
        ("evaluate random --preference 1.5", "from 0 to 1"),
        ("evaluate random --preference nan", "from 0 to 1"),
        ("evaluate random --episodes 0", "--episodes"),
        ("evaluate random --tasks 999999999", "tasks"),
        ("evaluate random --lookahead 1", "futures"),
        ("evaluate random --plot x.png", "--schedule"),
        ("evaluate nowhere:policy", "No module named 'nowhere'"),
        ("pareto --solvers json:nothing", "importing json:nothing failed"),
        ("pareto --published --trucks 7", "not 7"),
        ("pareto --published --tasks 70", "no runs are published"),
        ("pareto --published --seed 1", "--seed is for training"),
        ("pareto --solvers rule-sweep,random --budget 5", "--budget is for training"),
        ("pareto --objectives idle,cost", "unknown objective 'cost'"),
        ("pareto --tasks 20001", "20,000 tasks"),
        (
            "evaluate random --objectives idle,empty,turnaround --preference 0.5",
            "a weight for each",
        ),
        ("evaluate random --tasks 1000000 --offline 1", "20,000 tasks"),
        ("study atlantis", "unknown study 'atlantis'"),
        ("figures --records .", "has no run"),
        ("report .", "has no runs"),
        ("score missing.csv", "missing.csv"),
        ("regression --baseline damaged.json", "damaged.json"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(arguments, cause, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "damaged.json").write_text('{"format_version": 1, "ki')
    code, out, err = cli(*arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert [path.name for path in tmp_path.iterdir()] == ["damaged.json"]


def test_a_compiled_policy_is_evaluated_without_the_heavy_libraries(comparison):
    out, _ = comparison
    policy = out / pd.read_csv(out / "fronts.csv")["policy"][0]
    script = (
        "import sys; from moo_dispatch.cli.main import main; main(sys.argv[1:]);"
        "print({'torch', 'seaborn', 'pymoo'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, "evaluate", policy], text=True)
    assert output.endswith("set()\n")
