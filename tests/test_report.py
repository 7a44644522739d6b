"""The HTML report, and the replays in it."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import moo_dispatch as md
from moo_dispatch.experiments.comparisons import read_comparison
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.policies.playing import steps
from moo_dispatch.reporting.html_report import write_html_report
from moo_dispatch.reporting.replay import Cargo, at_time, replay
from moo_dispatch.studies.comparing import comparison_study
from moo_dispatch.studies.running import run_studies
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.routes import Routes
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.workers.scheduling import Resources
from tests.running import train_here
from tests.terminals import SMALL

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NAME = '</script><img src=x onerror="document.title=1"><b>$x$ & co</b>'


@pytest.fixture(scope="module")
def episode():
    *_, batch = steps(md.load_policy("random"), draw_instances(SMALL, Stream.VALIDATION, [0]))
    return batch.totals[0, :3], replay(batch, SMALL.map.layout, Routes(SMALL.map.layout))


def test_the_trucks_tracks_add_up_to_the_empty_distance(episode):
    (_, empty_m, _), tracks = episode
    driven = sum(
        np.hypot(*np.diff(track[:, 1:3], axis=0).T) @ (track[:-1, 3] == Cargo.EMPTY)
        for track in tracks.trucks
    )
    assert driven == pytest.approx(empty_m)
    assert all((np.diff(track[:, 0]) > -1e-9).all() for track in tracks.trucks)


def test_the_cranes_tracks_add_up_to_the_idle_time(episode):
    (idle_s, *_), tracks = episode
    idled = sum(np.diff(track[:, 0]) @ (track[:-1, 3] < 0) for track in tracks.cranes)
    assert idled == pytest.approx(idle_s)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    solvers = {"pamoo-es": "pamoo-es", NAME: lambda seen: seen.empty_m}
    study = comparison_study(solvers, "quick", 600, scenario=SMALL, repeats=2)
    run_studies(
        [study.model_copy(update={"curve_episodes": 2})],
        "quick",
        folder,
        Resources(),
        train=train_here,
    )
    write_html_report(folder, folder / "report.html")
    return folder


def test_a_folder_without_a_list_of_its_runs_shows_them_all(folder, tmp_path):
    shutil.copytree(folder / "runs", tmp_path / "runs")
    assert {run.key for run in read_comparison(tmp_path)} == set(RunStore(folder / "runs").keys())


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
def test_the_report_works_offline_and_keeps_names_as_text(folder):
    report, requests, errors = folder / "report.html", [], []
    assert report.stat().st_size < 10_000_000
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", errors.append)
        page.set_default_timeout(60_000)
        page.goto(report.as_uri())
        page.select_option("#solver", "pamoo-es")
        page.fill("#preference", "10")
        expect(page.locator("#choice")).to_contain_text("idle weight 1:")
        page.wait_for_selector("#map >> text=Trucks loaded")

        run = next(run for run in read_comparison(folder) if run.solver == "pamoo-es")
        policy = RunStore(folder / "runs").members(run)[10].policy
        *_, batch = steps(policy, draw_instances(SMALL, Stream.TEST, [0]), 1.0)
        expect(page.locator("#about")).to_contain_text(f"{run.points[10].idle_min_per_qc[0]:.2f}")
        tracks = replay(batch, SMALL.map.layout, Routes(SMALL.map.layout))
        shown = page.evaluate("replay.at('trucks', 600).map(({x, y}) => [x, y])")
        assert shown == pytest.approx(at_time(tracks.trucks, 600)[:, :2], abs=15)

        expect(page.locator("#clock")).to_have_text("10.0 min")
        page.click("#play")
        expect(page.locator("#clock")).not_to_have_text("10.0 min")
        page.select_option("#solver", NAME)
        expect(page.locator("#about")).to_contain_text("never runs")
        assert NAME in page.locator("#fronts .legendtext").all_text_contents()
        assert NAME in page.locator("td").all_text_contents()
        assert page.locator("img").count() == 0
        assert page.locator("#by-episodes .scatterlayer .trace").count() == 2
    assert (requests, errors) == ([report.as_uri()], [])


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
@pytest.mark.parametrize(("objectives", "views"), [("turnaround", 1), ("turnaround,idle,empty", 3)])
def test_one_or_three_objectives_reach_every_file(objectives, views, tmp_path):
    solvers, errors = ["rule-sweep", "pamoo-es"], []
    study = comparison_study(solvers, "quick", 600, scenario=SMALL, objectives=objectives)
    run_studies([study], "quick", tmp_path, Resources(), train=train_here)
    row = pd.read_csv(tmp_path / "fronts.csv").iloc[-3 if views > 1 else -1]
    options = {"objectives": objectives, "preference": row["preference"], "episodes": 16}
    replayed = md.evaluate(tmp_path / row["policy"], SMALL, **options)
    assert replayed["turnaround_min"].mean() == pytest.approx(row["turnaround_min"])
    write_html_report(tmp_path, tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        page.on("pageerror", errors.append)
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("#fronts >> text=Turnaround (min)")
        assert (page.locator("#view option").count(), errors) == (views, [])


def test_a_folder_of_studies_is_read_one_scenario_at_a_time():
    records = Path(__file__).parent.parent / "results" / "paper"
    for asked, expected in ((None, "pareto"), ("config-2", "config-2")):
        shown = {run.job.scenario.name for run in read_comparison(records, asked)}
        assert shown == {expected}
