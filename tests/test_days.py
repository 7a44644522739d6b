"""A working day, and a terminal's places, as scenario files and work lists describe them."""

import re
from importlib.resources import files

import pytest

import moo_dispatch as md
from moo_dispatch.reading.scenarios import read_inputs
from moo_dispatch.terminal.operations import Operations
from moo_dispatch.terminal.roads import distance_m

TEMPLATE = (files("moo_dispatch.planning") / "template.toml").read_text()
HEADER = "Vessel,Crane,Block,Type,ETA,ETD\n"


@pytest.fixture
def read(tmp_path):
    def read(rows=None, day="", terminal=TEMPLATE):
        (tmp_path / "own.toml").write_text(terminal + (day and f"\n[day]\n{day}"))
        if rows:
            (tmp_path / "list.csv").write_text(rows)
        return read_inputs(tmp_path / "own.toml", rows and tmp_path / "list.csv")

    return read


def timetable(reading):
    calls = reading.scenario.operations.calls
    return [(call.name, call.arrival_min, call.deadline_min) for call in calls]


@pytest.mark.parametrize(
    "times",
    [
        ("2030-03-04 21:00", "2030-03-05 02:30", "2030-03-05 01:00"),
        ("2030-03-04T21:00:00+08:00", "2030-03-04T18:30Z", "2030-03-05T01:00+08:00"),
        ("04/03/2030 21:00", "05/03/2030 02:30", "05/03/2030 01:00"),
        ("3/4/30 9:00 PM", "3/5/30 2:30 AM", "3/5/30 1 am"),
        ("4.3.2030 21.00", "5.3.2030 2.30", "5.3.2030 1.00"),
        ("4 Mar 2030 2100", "5 Mar 2030 0230", "Tue 5 March 2030 0100"),
        ("30-Mar-04 2100", "30-Mar-05 0230", "30-Mar-05 0100"),
        ("21:00", "02:30", "01:00 +1"),
        ("47546.875", "47547.1041667", "47547.0416667"),
    ],
)
def test_calls_are_read_in_clock_times_however_they_are_written(times, read):
    reading = read(HEADER + "ADA,QC1,A1,L,{},{}\nBEA,QC4,A1,L,{},\nADA,QC1,A2,L,,".format(*times))
    assert timetable(reading) == [("ADA", 0, 330), ("BEA", 240, None)]
    assert "'ADA' 21:00 to 02:30 +1, 'BEA' 01:00 +1" in reading.found


def test_a_crane_takes_vessels_as_they_arrive_and_a_berth_takes_them_in_turn(read):
    rows = "LATE,QC1,A1,L,10:00,\nSOON,QC1,A2,L,08:00,\nBESIDE,QC2,A2,L,11:00,"
    scenario = read(HEADER + rows).scenario
    assert scenario.work.vessels == ("SOON", "LATE", "BESIDE")
    assert [call.berth for call in scenario.operations.calls] == ["West", "West", None]
    assert md.evaluate("gangs", scenario, episodes=1)["makespan_min"][0] > 180


@pytest.mark.parametrize(
    ("rows", "day", "message"),
    [
        ("A,QC1,A1,L,2030-01-02 09:00,2030-01-02 08:00", "", "row 2: the deadline of 'A'"),
        ("A,QC1,A1,L,09:00,\nA,QC1,A1,L,10:00,", "", "row 3: the arrival of 'A'"),
        ("A,QC1,A1,L,09:00,\nB,QC1,A1,L,tbc,", "", "row 3: 'tbc' is no time"),
        ("A,QC1,A1,L,0.25,", "", "row 2: '0.25' is no time"),
        ("A,QC1,A1,L,1/2/2030 9:00,5/9/2030 9:00", "", "row 2: .* the day or the month first"),
        ("A,QC1,A1,L,,09:00", "", "row 2: a deadline needs an Arrival"),
        ("A,QC1,A1,L,,", "calls = [{vessel = 'B'}]", "no task for 'B'"),
        ("A,QC1,A1,L,,", "calls = [{vessel = 'A', berth = 'Pier'}]", "day.calls.0: 'Pier'"),
        ("A,QC1,A1,L,,", "breaks = [{start = '12:00', minutes = 30}]", "day.starts"),
        ("A,QC1,A1,L,,", "shifts = [{start = '6:00'}, {start = '06:00'}]", "the same time"),
        ("A,QC1,A1,L,,", "yard_cranes = [['A1', 'A2']]", "block 'A3' has no yard crane"),
        ("A,QC1,A1,L,,", "yard_cranes = [['Z']]", "day.yard_cranes.0: there is no block 'Z'"),
        ("A,QC1,A1,L,,", "outside_trucks_per_h = 5000", "outside trucks alone"),
        ("A,QC1,A1,L,,", "late_chance = 20", "day.late_chance"),
    ],
)
def test_an_impossible_day_is_refused_by_name(rows, day, message, read):
    with pytest.raises(md.InputError, match=message):
        read(HEADER + rows, day)


def test_breaks_and_shifts_come_round_each_day_from_the_first_arrival(read):
    day = """
    breaks = [{start = "12:00", minutes = 45}]
    shifts = [{start = 06:00:00, trucks = 9}, {start = "14:00", trucks = 0}, {start = "10 pm"}]
    """
    scenario = read(HEADER + "A,QC1,A1,L,12:30,", day).scenario
    breaks, shifts = scenario.operations.breaks, scenario.operations.shifts
    assert [(each.start_min, each.length_min) for each in breaks[:2]] == [(0, 15), (1410, 45)]
    expected = [(0, 9), (90, 0), (570, 28), (1050, 9)]
    assert [(each.start_min, each.trucks) for each in shifts[:4]] == expected


def test_a_twin_is_one_task_with_two_containers(read):
    reading = read("crane,block,type,twin\nQC2,A1,L,\nQC1,A1,L,Y\nQC1,A1,L,no")
    assert reading.scenario.work.is_twin == (True, False, False)
    assert "3 tasks (1 with two containers)" in reading.found
    with pytest.raises(md.InputError, match="row 2: its twin 'maybe'"):
        read("crane,block,type,twin\nQC1,A1,L,maybe")


def test_every_key_that_the_template_shows_is_read(read):
    before, day, rest = re.split(r"(?ms)^(# \[day\].*?^# co2_kg.*?$)", TEMPLATE)
    text = before + re.sub(r"(?m)^# (?!For)", "", day) + rest
    scenario = read("crane,block,type\nQC1,A1,L\nQC4,A1,D", terminal=text).scenario
    unchanged = [
        key for key, v in vars(Operations()).items() if vars(scenario.operations)[key] == v
    ]
    assert unchanged == ["late_mean_min", "opens_before_min", "breakdown_mean_min"]
    assert read().scenario.operations == Operations()


def test_calls_with_no_work_list_have_their_tasks_made_up(read):
    day = "calls = [{vessel = 'A', arrival = 2030-01-01T07:00:00, tasks = {QC1 = 5, qc5 = 3}}]"
    scenario = read(day=day).scenario
    assert (scenario.tasks, scenario.operations.calls[0].cranes) == (8, (0, 4))


@pytest.mark.parametrize(
    ("axes", "place"),
    [
        ("X,Y", lambda x, y: (x, y)),
        ("Easting,Northing", lambda x, y: (5e5 + 0.6 * x - 0.8 * y, 4e6 + 0.8 * x + 0.6 * y)),
        ("Lon,Lat", lambda x, y: (4 + x / 55_597, 60 + y / 111_195)),
    ],
)
def test_places_with_coordinates_are_driven_between_at_right_angles(axes, place, tmp_path):
    spots = [("K1,crane", 0, 0), ("K2,Quay crane", 600, 0), ("Y,block", 1000, 300)]
    rows = ["{},{},{},1".format(name, *place(x, y)) for name, x, y in spots]
    (tmp_path / "places.csv").write_text("\n".join([f"Name,Kind,{axes},Bays", *rows]))
    (tmp_path / "own.toml").write_text("format_version = 1\nplaces = 'places.csv'")
    terminal = md.scenario(tmp_path / "own.toml").terminal
    assert terminal == md.scenario(tmp_path / "places.csv").terminal
    quay, yard, gaps = terminal.layout.cranes, terminal.layout.blocks, terminal.layout.gaps
    metres = distance_m(gaps, quay.road, quay.middle_m, yard.road[0], yard.middle_m[0])
    # The block's lane is entered from its far end, 15 m on.
    assert metres.tolist() == pytest.approx([1330, 730], abs=2)
    assert terminal.berths == ("berth 1", "berth 2")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("K,crane,4.01,52.01\nY,block,4.02,52.02", "must be metres"),
        ("K,crane,0,0\nY,shed,0,90", "row 3: its kind 'shed'"),
        ("K,crane,0,0\nY,block,,90", "row 3: its x is empty"),
        ("K,crane,0,0\nY,block,0,90\nZ,block,0,90000", "'Z' is 90 km"),
    ],
)
def test_a_bad_table_of_places_is_refused(rows, message, tmp_path):
    (tmp_path / "places.csv").write_text(f"Name,Kind,X,Y\n{rows}")
    with pytest.raises(md.InputError, match=message):
        md.scenario(tmp_path / "places.csv")
