"""A working day's mechanics, worked by hand on the ring terminal.

A truck needs 30 s from the depot to QC1, and 40 s to QC2. After a discharge at QC1 it needs 100 s
to be free at the block, and 55 s more to be back.
"""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from moo_dispatch.policies.playing import play, steps
from moo_dispatch.policies.rules import RULES
from moo_dispatch.simulator.trace import call_table, trace_table
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.noise import draw_noise
from moo_dispatch.terminal.operations import Break, Call, Operations, Shift
from moo_dispatch.terminal.own import WorkList
from moo_dispatch.terminal.seeds import Stream
from tests.terminals import EQUIPMENT, SMALL, play_in_order, ring_instance

A, B = ("DISCHARGE", "A"), ("DISCHARGE", "B")


def test_without_calls_a_vessel_turns_round_when_its_last_quay_move_ends():
    _, outcomes = play_in_order(ring_instance(3, [A, A], [B], calls=[0, 0, 1]))
    assert outcomes.turnaround_min * 60 == approx((230 + 140) / 2)
    assert outcomes.longest_wait_min * 60 == approx(40)
    assert outcomes.late_min == 0


def test_a_call_opens_before_work_can_start_and_is_late_past_its_deadline():
    day = Operations(calls=[Call("Anna", 10, 5, deadline_min=16)], opens_before_min=2)
    trace, outcomes = play_in_order(ring_instance(1, [A], day=day))
    assert list(trace.loc[0, ["dispatched_s", "quay_arrival_s", "quay_start_s"]]) == [780, 810, 900]
    assert outcomes.idle_total_s == 0
    assert (outcomes.turnaround_min * 60, outcomes.late_min * 60) == approx((400, 40))


def test_a_late_call_opens_only_once_it_is_there():
    instance = ring_instance(1, [A], day=Operations(calls=[Call("Anna", 10)]))
    instance.noise["late_s"] = 200
    trace, outcomes = play_in_order(instance)
    assert trace["dispatched_s"][0] == 800
    assert (outcomes.idle_total_s, outcomes.turnaround_min * 60) == approx((30, 130))


def test_a_second_ship_waits_for_its_berth_and_the_wait_counts():
    day = Operations(calls=[Call("Anna", berth="1"), Call("Bo", 1, berth="1")])
    trace, outcomes = play_in_order(ring_instance(2, [A], [B], day=day, calls=[0, 1]))
    assert list(trace["dispatched_s"]) == [0, 130]
    assert outcomes.turnaround_min * 60 == approx((130 + (270 - 60)) / 2)


def test_a_crane_travels_to_its_next_call_and_is_not_idle_meanwhile():
    day = Operations(calls=[Call("Anna"), Call("Bo")])
    instance = ring_instance(2, [A, A], day=day, calls=[0, 1], vessel_bays=[1, 5])
    trace, outcomes = play_in_order(instance)
    assert trace["quay_start_s"][1] == approx(130 + 40 * EQUIPMENT.gantry.mean_s_per_m)
    assert outcomes.idle_total_s == approx(30)


def test_a_truck_with_no_open_crane_waits_where_it_is():
    day = Operations(calls=[Call("Anna"), Call("Bo", 60)])
    trace, _ = play_in_order(ring_instance(1, [A, A], day=day, calls=[0, 1]))
    assert list(trace.loc[1, ["dispatched_s", "empty_m"]]) == [3600, 550]


def test_a_cap_keeps_trucks_off_a_crane():
    trace, _ = play_in_order(ring_instance(2, [A, A], day=Operations(max_trucks_per_crane=1)))
    assert list(trace["dispatched_s"]) == approx([0, 230])


def test_a_break_holds_cranes_back_and_is_not_idle_time():
    day = Operations(breaks=[Break(4, 1, trucks=False)])
    trace, outcomes = play_in_order(ring_instance(1, [A, A], day=day))
    assert list(trace["quay_start_s"]) == approx([30, 300])
    assert outcomes.idle_total_s == approx(30 + (240 - 130))
    day = Operations(breaks=[Break(1, 4, trucks=False)])
    trace, _ = play_in_order(ring_instance(1, [A], day=day))
    assert list(trace.loc[0, ["quay_end_s", "yard_start_s"]]) == approx([130, 300])


def test_a_truck_takes_no_task_in_its_break():
    day = Operations(breaks=[Break(1, 9, cranes=False)])
    trace, outcomes = play_in_order(ring_instance(1, [A, A], day=day))
    assert list(trace["dispatched_s"]) == [0, 600]
    assert outcomes.longest_wait_min * 60 == approx(655 - 130)


def test_a_hatch_cover_stops_the_crane_at_a_change_of_bay():
    day = Operations(hatch_cover_s=120)
    trace, outcomes = play_in_order(ring_instance(3, [A] * 3, day=day, vessel_bays=[1, 1, 2]))
    assert list(trace["quay_start_s"]) == approx([30, 130, 350])
    assert outcomes.idle_total_s == approx(30)


def test_breakdowns_come_as_often_and_last_as_long_as_asked():
    tasks, rng = ring_instance(1, [A] * 40_000).tasks, np.random.default_rng
    day = Operations(breakdown_every_h=1, breakdown_mean_min=10)
    without, noise = (
        draw_noise(tasks, EQUIPMENT, 0, True, [rng(0)], d) for d in (Operations(), day)
    )
    assert noise["quay_s"] - without["quay_s"] == approx(noise["breakdown_s"])
    assert noise["breakdown_s"].sum() / without["quay_s"].sum() == approx(1 / 6, rel=0.1)


def test_a_shared_yard_crane_serves_its_blocks_in_turn():
    apart, _ = play_in_order(ring_instance(2, [A], [B]))
    shared, _ = play_in_order(ring_instance(2, [A], [B], day=Operations(yard_cranes=[[0, 1]])))
    assert list(apart["yard_start_s"]) == approx([180, 180])
    assert list(shared["yard_start_s"]) == approx([180, 230])


def test_a_shared_yard_crane_travels_between_roads():
    day = Operations(yard_cranes=[[0, 99], *([block] for block in range(1, 99))])
    work = WorkList(("a",), ("Anna",), (0,), (99,), (False,), (1,), (1,))
    moves = []
    for operations in (Operations(), day):
        scenario = replace(SMALL, work=work, tasks=1, operations=operations)
        *_, batch = steps(RULES["random"], draw_instances(scenario, Stream.VALIDATION, [0]))
        moves.append(batch.state.log["yard_end_s"] - batch.state.log["yard_start_s"])
    assert moves[0] < 300 < 800 < moves[1]  # the blocks lie over 1,200 m apart


def test_outside_trucks_take_their_share_of_the_yard_cranes():
    day = Operations(outside_trucks_per_h=200)
    quiet, busy = (replace(SMALL.resized(tasks=600), operations=d) for d in (Operations(), day))
    *_, batch = steps(RULES["gangs"], draw_instances(busy, Stream.VALIDATION, range(8)))
    came = batch.state.yard_cranes["outside_came"].sum() / (batch.minutes.sum() / 60)
    assert came == approx(200, rel=0.05)
    without = play(RULES["gangs"], draw_instances(quiet, Stream.VALIDATION, range(8)))
    assert batch.outcomes.idle_total_s.mean() > without.idle_total_s.mean()


def test_a_twin_lift_is_one_quay_move_and_two_in_the_yard():
    single, twin = (ring_instance(1, [A], twins=[is_twin]).tasks for is_twin in (False, True))
    one, two = (
        draw_noise(t, EQUIPMENT, 0, True, [np.random.default_rng(0)]) for t in (single, twin)
    )
    assert (two["quay_s"], two["yard_s"]) == (one["quay_s"], 2 * one["yard_s"])


def test_a_truck_finishes_its_task_after_its_shift_and_the_next_starts_from_the_depot():
    day = Operations(shifts=[Shift(0, 1), Shift(1, 0), Shift(10, 1)])
    trace, _ = play_in_order(ring_instance(1, [A, A], day=day))
    assert trace["yard_end_s"][0] == approx(230)
    assert list(trace.loc[1, ["dispatched_s", "empty_m"]]) == [600, 300]


def test_gangs_keep_their_trucks_and_are_sized_to_their_lists():
    *_, batch = steps(RULES["gangs"], ring_instance(4, [A] * 30, [B] * 10))
    first_half = np.sort(batch.state.log[0][:30], order="decision")[:15]
    assert len(set(first_half["truck"])) == 3
    assert not set(first_half["truck"]) & set(batch.state.log[0][30:35]["truck"])


def test_generated_calls_have_their_tasks_at_their_own_berths():
    calls = [
        Call("Bo", 300, 30, berth="berth 1", cranes=[0, 4], tasks=[50, 30]),
        Call("Anna", berth="berth 2", cranes=[4], tasks=[20]),
    ]
    scenario = replace(SCENARIOS["pareto"], tasks=100, operations=Operations(calls, twin_share=0.2))
    instances = draw_instances(scenario, Stream.VALIDATION, [0])
    *_, batch = steps(RULES["gangs"], instances)
    trace = trace_table(batch, scenario.map.layout, vessels=scenario.call_names)
    assert trace.groupby("vessel").size().to_dict() == {"Anna": 20, "Bo": 80}
    assert trace["containers"].sum() == 120
    loads = (trace["vessel"] == "Bo") & (trace["type"] == "LOAD")
    assert set(instances.tasks[0, loads]["dropoff_road"]) == {0}
    assert list(call_table(batch, scenario.call_names)["ready_s"]) == [0, 330 * 60]


def two_vessels(*names):
    return WorkList(("a", "b"), names, (0, 0), (0, 0), (False, False), (1, 1), (1, 1))


@pytest.mark.parametrize(
    ("changes", "work", "message"),
    [
        (lambda: {"calls": [Call("Anna", 60, deadline_min=30)]}, None, "deadline of 'Anna'"),
        (lambda: {"calls": [Call("Anna")]}, None, "'Anna' needs tasks"),
        (lambda: {"calls": [Call("Anna")]}, two_vessels("Anna", "Bo"), "'Bo' has no call"),
        (
            lambda: {"calls": [Call("Anna", 9), Call("Bo")]},
            two_vessels("Anna", "Bo"),
            "in order of",
        ),
        (lambda: {"yard_cranes": [[0, 1]]}, None, "block '3' has no yard cranes"),
        (lambda: {"shifts": [Shift(0, 3), Shift(60, 0)]}, None, "needs a truck"),
        (lambda: {"outside_trucks_per_h": 9000}, None, "outside trucks alone"),
    ],
)
def test_an_impossible_day_is_refused_by_name(changes, work, message):
    with pytest.raises(ValueError, match=message):
        draw_instances(
            replace(SMALL, work=work, operations=Operations(**changes())), Stream.VALIDATION, [0]
        )
