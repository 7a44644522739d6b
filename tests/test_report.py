"""The HTML report: its answer, its replays, and the page in a browser."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import moo_dispatch as md
from moo_dispatch.experiments.comparisons import read_comparison
from moo_dispatch.experiments.records import Point
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.metrics.fronts import Box
from moo_dispatch.policies.playing import steps
from moo_dispatch.reporting import html_report
from moo_dispatch.reporting.answer import ranked, verdict
from moo_dispatch.reporting.comparison import Comparison
from moo_dispatch.reporting.html_report import write_html_report
from moo_dispatch.reporting.replay import (
    DOING,
    STATUS,
    SUBJECT,
    Cargo,
    Crane,
    Truck,
    at_time,
    replay,
)
from moo_dispatch.reporting.style import distinct_colours
from moo_dispatch.studies.comparing import comparison_study
from moo_dispatch.studies.running import run_studies
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.operations import Break, Call, Operations, Shift
from moo_dispatch.terminal.routes import Routes
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.workers.scheduling import Resources
from tests.running import train_here
from tests.terminals import SMALL
from tests.test_suite import run as run_on_suite

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NAME = '=</script><img src=x onerror="document.title=1"><b>$x$ & co</b>'
DAY = replace(
    SMALL.resized(trucks=8, cranes=8, tasks=72),
    operations=Operations(
        calls=(
            Call("Ada", 0, 5, berth="berth 1", cranes=(0, 1), tasks=(24, 24)),
            Call("<b>Bea", 20, 5, berth="berth 1", cranes=(1,), tasks=(12,)),
            Call("Cy", 200, 15, berth="berth 2", cranes=(3,), tasks=(12,)),
        ),
        max_trucks_per_crane=3,
        breaks=(Break(30, 10),),
        hatch_cover_s=120,
        breakdown_every_h=0.5,
        breakdown_mean_min=3,
        shifts=(Shift(0, 8), Shift(45, 3), Shift(190, 8)),
    ),
)


def played(scenario, policy, stream=Stream.VALIDATION, preference=0.5):
    *_, batch = steps(policy, draw_instances(scenario, stream, [0]), preference)
    return batch, replay(batch, scenario.map.layout, Routes(scenario.map.layout))


@pytest.fixture(scope="module", params=[SMALL, DAY], ids=["list", "day"])
def episode(request):
    return played(request.param, md.load_policy("random"))


def test_the_trucks_tracks_add_up_to_the_empty_distance(episode):
    batch, tracks = episode
    driven = sum(
        np.hypot(*np.diff(track[:, 1:3], axis=0).T)
        @ ((track[:-1, STATUS] == Cargo.EMPTY) & (track[:-1, DOING] != Truck.OFF_DUTY))
        for track in tracks.trucks
    )
    assert driven == pytest.approx(batch.totals[0, 1])
    assert all((np.diff(track[:, 0]) > -1e-9).all() for track in tracks.trucks)


def test_the_cranes_tracks_add_up_to_the_idle_time(episode):
    batch, tracks = episode
    idled = sum(np.diff(track[:, 0]) @ (track[:-1, STATUS] < 0) for track in tracks.cranes)
    assert idled == pytest.approx(batch.totals[0, 0])


def test_a_crane_serves_the_truck_that_it_names_and_never_idles_with_that_one_there(episode):
    _, tracks = episode
    for time_s, *_, status, _, truck, _ in np.vstack(tracks.cranes):
        if status and truck >= 0:
            doing = at_time([tracks.trucks[int(truck)]], time_s)[0, DOING - 1]
            assert doing == Truck.SERVED_AT_QUAY if status > 0 else doing != Truck.QUEUED_AT_QUAY


def test_a_day_shows_every_reason_to_stand_still():
    _, tracks = played(DAY, md.load_policy("random"))
    assert set(np.vstack(tracks.cranes)[:, DOING]) == set(Crane)
    assert set(np.vstack(tracks.trucks)[:, DOING]) == set(Truck)
    assert at_time(tracks.cranes, 60 * 199)[2, DOING - 1] == Crane.NO_VESSEL
    assert at_time(tracks.cranes, 60 * 201)[2, DOING - 1] == Crane.SETTING_UP
    assert (at_time(tracks.trucks, 60 * 189)[:, DOING - 1] == Truck.OFF_DUTY).sum() == 5


def compare(folder, solvers, curve_episodes=None, **options):
    study = comparison_study(solvers, "quick", 300, **options)
    study = study.model_copy(update={"curve_episodes": curve_episodes})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("moo_dispatch.reporting.comparison.save_panels", lambda *_: None)  # slow
        run_studies([study], "quick", folder, Resources(), train=train_here)
    write_html_report(folder, folder / "report.html")
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    solvers = {NAME: lambda seen: -seen.empty_m, "pamoo-es": "pamoo-es"}
    folder = tmp_path_factory.mktemp("comparison")
    return compare(folder, solvers, 2, scenario=SMALL, trucks=[10, 14], repeats=2)


def test_a_folder_without_a_list_of_its_runs_shows_them_all(folder, tmp_path):
    shutil.copytree(folder / "runs", tmp_path / "runs")
    assert {run.key for run in read_comparison(tmp_path)} == set(RunStore(folder / "runs").keys())


def test_a_folder_of_studies_is_read_one_scenario_at_a_time():
    records = Path(__file__).parent.parent / "results" / "paper"
    for asked, expected in ((None, "pareto"), ("config-2", "config-2")):
        shown = {run.job.scenario.name for run in read_comparison(records, asked)}
        assert shown == {expected}


@pytest.mark.parametrize(
    ("volumes", "said"),
    [
        ({"a": [0.4, 0.41, 0.39], "b": [0.8, 0.81, 0.79]}, "b is best: .* a is 50.0% behind"),
        ({"a": [0.3, 0.9], "b": [0.5, 0.6]}, "a has the highest .* not significant over b"),
        ({"a": [0.8, 0.81], "b": [0.4, 0.41], "c": [0.7]}, "highest .* untested over c,"),
        ({"a": [0.8], "b": [0.4]}, r"highest .* 50.0 to 50.0%\)\. One training seed can't"),
        ({"a": [[0.9, 0.3]], "b": [[0.3, 0.8]]}, "a has the highest .* can't be told apart"),
        ({"a": [0.5], "b": [0.5], "c": [0.1]}, "a and b tie"),
        ({"a": [0.0], "b": [0.5]}, "only b has any"),
        ({"a": [0.5]}, "a is the only solver"),
        ({"a": [0.0], "b": [0.0]}, "no solver can be ranked"),
    ],
)
def test_the_answer_claims_only_what_was_shown(folder, volumes, said):
    """Each solver has a hypervolume for each seed, or one for each of a seed's two instances."""
    run, box = read_comparison(folder)[0], Box((0, 0), (1, 1))

    def scoring(label, volume):
        values = {"idle_min_per_qc": list(1 - np.resize(volume, 2)), "empty_m_per_task": [0, 0]}
        points = [Point(policy="", preference=None, **values)]
        return run.model_copy(update={"shown_as": label, "box": box, "points": points})

    runs = [scoring(label, volume) for label, seeds in volumes.items() for volume in seeds]
    assert re.search(said, verdict(ranked(runs)))


def test_no_two_solvers_share_a_colour():
    solvers = ["ppo", "pamoo", "pamoo-thesis", *(f"mine {number}" for number in range(20))]
    assert len(set(distinct_colours(pd.DataFrame({"solver": solvers})).values())) == len(solvers)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a report, which must be small, ask for nothing and log no error."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("pageerror", errors.append)
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)

    def opened(report, width=1280, height=720):
        assert report.stat().st_size < 10_000_000
        page.set_viewport_size({"width": width, "height": height})
        page.goto(report.as_uri())
        return page

    yield opened
    page.close()
    assert (errors, [url for url in requests if not re.match("file:.*html", url)]) == ([], [])


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).press("Enter")
    return download.value.suggested_filename, download.value.path()


def test_the_page_answers_plots_and_exports_by_keyboard_and_keeps_names_as_text(folder, visit):
    page, runs = visit(folder / "report.html", 1920, 1080), read_comparison(folder)
    for trucks in (14, 10):
        expect(page.locator("#verdict")).to_contain_text(f"With {trucks} trucks, pamoo-es ")
        assert page.locator("tbody th:visible").all_text_contents() == ["pamoo-es", NAME]
        page.press("#fleet", "ArrowDown")
    assert page.locator("dt").all_text_contents() == page.locator("thead th").all_text_contents()
    assert page.locator("img").count() == 0
    expect(page.locator("#curve-note")).to_contain_text("first 2 test instances")
    ends = page.evaluate(
        "element('by-episodes').data.filter(t => t.y.length == 1).map(t => t.y[0])"
    )
    own = [run for run in runs if (run.trucks, run.solver) == (10, "pamoo-es")]
    assert ends == [run.hypervolume for run in own]

    table_name, table = saved(page, "Table as CSV")
    assert pd.read_csv(table)["Solver"].tolist() == ["pamoo-es", f"'{NAME}"] * 2
    assert len(pd.read_csv(saved(page, "Fronts as CSV")[1])) == len(Comparison(runs).fronts)
    names = {table_name}
    for button, text in (("Fronts as SVG", NAME), ("Map as SVG", "QC4")):
        name, image = saved(page, button)
        assert text in ElementTree.parse(image).getroot().itertext()
        names.add(name)
    assert len(names) == 3

    plotted = "[...new Set(element('fronts').data.flatMap(t => t.meta?.solver ?? []))]"
    assert page.evaluate(plotted) == ["pamoo-es", NAME]
    page.get_by_role("checkbox", name="pamoo-es").press("Space")
    assert page.evaluate(plotted) == [NAME]
    page.locator("#fronts .point").first.click(force=True)
    expect(page.locator("#solver")).to_have_value(NAME)
    expect(page.locator("#no-replay")).to_contain_text("never runs")
    expect(page.locator("#map")).to_be_hidden()


def test_the_replay_is_the_episode_and_fits_a_phone_and_survives_back(folder, visit):
    page = visit(folder / "report.html", 360, 640)
    run = next(r for r in read_comparison(folder) if (r.solver, r.trucks) == ("pamoo-es", 14))
    last = int(np.argmax([point.preference for point in run.points]))
    _, tracks = played(SMALL, RunStore(folder / "runs").members(run)[last].policy, Stream.TEST, 1.0)
    page.press("#preference", "End")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#choice")).to_contain_text("Weights: idle 1, empty 0.")
    expect(page.locator("#about")).to_contain_text(f"{run.points[last].idle_min_per_qc[0]:.2f}")

    slider, terminal = (page.locator(name).bounding_box() for name in ("#preference", "#map"))
    assert terminal["y"] + terminal["height"] - slider["y"] < 640
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#fronts .nsewdrag").bounding_box()["width"] > 240

    for time_s in (600, 300, 900):
        page.fill("#time", str(time_s))
        shown = page.evaluate("replay.at(nowS).trucks.map(({x, y}) => [x, y])")
        assert shown == pytest.approx(at_time(tracks.trucks, time_s)[:, :2], abs=15)
        labels = page.locator("[data-kind=blocks] text").all_text_contents()
        assert [int(n or 0) for n in labels] == at_time(tracks.blocks, time_s)[:, -1].tolist()
        assert page.locator("#map").bounding_box()["height"] == terminal["height"]

    page.fill("#time", "10")
    page.hover("[data-kind=cranes] >> nth=1")
    truck = int(at_time(tracks.cranes, 10)[1, SUBJECT - 1]) + 1
    waits = f"QC2 is idle: it waits for truck {truck}, which is driving empty to"
    expect(page.locator("#watched")).to_contain_text(waits)
    page.press("#crane", "ArrowDown")
    expect(page.locator("#watched")).to_contain_text("QC3 is idle")

    # Two frames, however far apart, play as much as the time between them.
    page.evaluate("() => { requestAnimationFrame = (next) => { window.nextFrame = next; } }")
    page.select_option("#speed", "60")
    page.press("#play", "Enter")
    page.evaluate("nextFrame(1000); nextFrame(3000)")
    expect(page.locator("#clock")).to_have_text("0:02:10")


def test_a_day_with_three_objectives_has_ships_that_come_and_go(tmp_path, visit):
    objectives = "turnaround,idle,empty"
    compare(tmp_path, ["rule-sweep", "pamoo-es"], scenario=DAY, objectives=objectives)
    row = pd.read_csv(tmp_path / "fronts.csv").iloc[-3]
    options = {"objectives": objectives, "preference": row["preference"], "episodes": 16}
    replayed = md.evaluate(tmp_path / row["policy"], DAY, **options)
    assert replayed["turnaround_min"].mean() == pytest.approx(row["turnaround_min"])

    page = visit(tmp_path / "report.html")
    assert page.locator("#view option").count() == 3
    expect(page.locator("#fronts .ytitle")).to_have_text("Empty distance (m/task)")
    page.press("#view", "End")
    expect(page.locator("#fronts .ytitle")).to_have_text("Idle time (min/QC)")
    page.select_option("#crane", "QC4")
    for minute, berthed, said, counted in (
        (21, ["Ada"], "has no vessel to work", "1 waiting for a berth"),
        (189, [], "has no vessel to work", "5 trucks off duty"),
        (201, ["Cy"], "waits while its vessel is made ready", "0 cranes idle"),
    ):
        page.fill("#time", str(60 * minute))
        assert page.locator("[data-kind=vessels][display=inline]").all_text_contents() == berthed
        expect(page.locator("#watched")).to_contain_text(f"QC4 {said}")
        expect(page.locator("#tally")).to_contain_text(counted)
    assert "<b>Bea" in page.locator("[data-kind=vessels]").all_text_contents()


def test_a_suites_folder_opens_with_its_leaderboard(tmp_path, visit):
    board = run_on_suite({NAME: lambda seen: seen.need_s, "gangs": "gangs"}, tmp_path, True)
    write_html_report(tmp_path, tmp_path / "report.html")
    page = visit(tmp_path / "report.html", 360, 720)
    assert page.locator("#leaderboard tbody th").all_text_contents() == list(board.table["Solver"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert len(pd.read_csv(saved(page, "Leaderboard as CSV")[1])) == len(board.scores)
    page.locator("#profiled").get_by_role("checkbox", name=NAME).press("Space")
    assert page.evaluate("element('profile').data.length") == len(board.standings) - 1


def test_one_objective_and_no_room_for_a_replay(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(html_report, "MAX_BYTES", 0)
    compare(tmp_path, ["rule-sweep", "gangs"], scenario=SMALL, objectives="turnaround")
    page = visit(tmp_path / "report.html")
    expect(page.locator("#no-replay")).to_contain_text("to keep the file small")
    expect(page.locator("#fronts .xtitle")).to_have_text("Turnaround (min)")
    for name in ("#view", "#fleet", "#replay", "#anytime"):
        expect(page.locator(name)).to_be_hidden()
