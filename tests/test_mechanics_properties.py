"""What must hold on any terminal, under any policy, from one truck to more trucks than tasks."""

import numpy as np
from hypothesis import given, settings
from pytest import approx  # noqa: PT013

from moo_dispatch.policies.playing import play, steps
from moo_dispatch.policies.rules import RULES
from moo_dispatch.simulator.bounds import lower_bounds
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.features import FEATURES
from moo_dispatch.simulator.outcomes import Outcomes
from moo_dispatch.simulator.trace import trace_table
from moo_dispatch.terminal.noise import draw_noise
from moo_dispatch.terminal.roads import distance_m
from tests.oracle import Terminal
from tests.terminals import EQUIPMENT, days, play_traced, policies, ring_instance, seeds, terminals


def never_overlap(starts, ends):
    return (np.asarray(starts)[1:] >= np.asarray(ends)[:-1]).all()


@given(terminals, policies)
def test_each_task_is_done_once_in_order_and_nothing_is_in_two_places(terminal, policy):
    trace, _ = play_traced(policy, *terminal)
    assert sorted(trace["decision"]) == list(trace["task"])
    yard = ["road_entry_s", "yard_arrival_s", "yard_start_s", "yard_end_s"]
    quay = ["quay_arrival_s", "quay_start_s", "quay_end_s"]
    for kind, stops in (("LOAD", yard + quay), ("DISCHARGE", quay + yard)):
        assert (np.diff(trace[trace["type"] == kind][["dispatched_s", *stops]]) >= 0).all()
    for _, moves in trace.groupby("crane"):
        assert moves["decision"].is_monotonic_increasing
        assert never_overlap(moves["quay_start_s"], moves["quay_end_s"])
    for _, moves in trace.sort_values("yard_start_s").groupby("block"):
        assert moves["yard_arrival_s"].is_monotonic_increasing
        assert never_overlap(moves["yard_start_s"], moves["yard_end_s"])
    for _, moves in trace.sort_values("decision").groupby("truck"):
        done_s = moves[["quay_end_s", "yard_end_s"]].max(axis=1)
        assert list(moves["dispatched_s"]) == [0, *done_s[:-1]]


@given(terminals, policies)
def test_as_many_cranes_as_possible_start_at_time_zero(terminal, policy):
    trace, _ = play_traced(policy, *terminal)
    started = (trace.groupby("crane")["dispatched_s"].min() == 0).sum()
    assert started == min(terminal[1].site.trucks, terminal[1].working_cranes)


@given(terminals, policies)
def test_the_trace_gives_the_reported_objectives(terminal, policy):
    layout, instances = terminal
    trace, outcomes = play_traced(policy, layout, instances)
    previous_end_s = trace.groupby("crane")["quay_end_s"].shift(fill_value=0)
    assert outcomes.idle_total_s == approx((trace["quay_start_s"] - previous_end_s).sum())
    empty_m = 0
    for _, moves in trace.sort_values("decision").groupby("truck"):
        at = layout.depot_road, layout.depot_m
        for task in instances.tasks[0, moves.index]:
            empty_m += distance_m(layout.gaps, *at, task["pickup_road"], task["pickup_m"])
            at = task["dropoff_road"], task["dropoff_m"]
    assert outcomes.empty_m_per_task == approx(empty_m / len(trace))


@given(days, policies)
def test_a_day_keeps_to_its_timetable(terminal, policy):
    site = terminal[1].site
    *_, batch = steps(policy, terminal[1])
    trace, calls = trace_table(batch, terminal[0]), batch.state.calls[0]
    call, done_s = site.moves["call"], trace[["quay_end_s", "yard_end_s"]].max(axis=1)
    assert sorted(trace["decision"]) == list(trace["task"])
    assert (calls["arrival_s"] >= site.calls["planned_s"]).all()
    assert (trace["dispatched_s"] >= calls["arrival_s"][call]).all()
    assert (trace["quay_start_s"] >= calls["ready_s"][call]).all()
    follows = site.calls["follows"]
    assert (calls["ready_s"] >= calls["finish_s"][follows])[follows >= 0].all()
    for start_s, end_s in site.crane_breaks:
        assert (
            not trace[["quay_start_s", "yard_start_s"]]
            .stack()
            .between(start_s, end_s, "left")
            .any()
        )
    for start_s, end_s in site.truck_breaks:
        assert not trace["dispatched_s"].between(start_s, end_s, "left").any()
    for row in trace.itertuples():
        shift = np.searchsorted(site.shifts[:, 0], row.dispatched_s)  # it may be at its very start
        assert row.truck <= site.shifts[max(shift - 1, 0) : shift + 1, 1].max()
        under_way = (trace["decision"] <= row.decision) & (done_s > row.dispatched_s)
        assert (under_way & (trace["crane"] == row.crane)).sum() <= site.max_trucks_per_crane
    for _, moves in trace.assign(yard=terminal[1].tasks[0]["yard_crane"]).groupby("yard"):
        moves = moves.sort_values("yard_start_s")
        assert moves["yard_arrival_s"].is_monotonic_increasing
        assert never_overlap(moves["yard_start_s"], moves["yard_end_s"])
    turnarounds_s = trace.groupby(call)["quay_end_s"].max() - calls["arrival_s"]
    assert batch.outcomes.turnaround_min * 60 == approx(turnarounds_s.mean())


@settings(max_examples=300)
@given(terminals | days, policies)
def test_whole_episodes_stepping_and_simpy_agree(terminal, policy):
    layout, instances = terminal
    whole, stepped = play(policy, instances), play_traced(policy, layout, instances)[1]
    assert np.array_equal(whole, stepped)
    simpy = Outcomes.of(np.array([Terminal(instances, 0, policy).run()]), instances)
    assert np.ravel(whole) == approx(np.ravel(simpy), abs=1e-6)


@settings(max_examples=200)
@given(terminals, policies)
def test_no_policy_passes_the_lower_bounds(terminal, policy):
    least = np.array(lower_bounds(terminal[1]))
    for player in (policy, *RULES.values()):
        assert (np.array(play(player, terminal[1])) >= least - 1e-6).all()


def test_the_bounds_are_reached_where_there_is_no_choice():
    least = lower_bounds(ring_instance(2, [("DISCHARGE", "A")] * 2))
    assert (least.idle_total_s, least.empty_m_per_task) == approx((30, 300))
    assert lower_bounds(ring_instance(1, [("DISCHARGE", "A")] * 2)).empty_m_per_task == 425


def with_another_future(instances, trace, decision, seed):
    """The instance with all noise redrawn that has not run its course by `decision`.

    An operation under way is made longer, so that it is still under way.
    """
    now_s = trace.set_index("decision")["dispatched_s"][decision]
    other = draw_noise(instances.tasks, EQUIPMENT, 0.5, True, [np.random.default_rng(seed)])
    noise, loads = instances.noise.copy(), trace["type"] == "LOAD"
    ends = {
        "empty_mps": trace["road_entry_s"].where(loads, trace["quay_arrival_s"]),
        "loaded_mps": trace["quay_arrival_s"].where(loads, trace["road_entry_s"]),
        "quay_s": trace["quay_end_s"],
        "yard_gantry_mps": trace["yard_end_s"],
        "yard_s": trace["yard_end_s"],
    }
    for name, end_s in ends.items():
        slower = (
            noise[name] + other[name] if name.endswith("_s") else noise[name] / (1 + other[name])
        )
        noise[name] = np.where(trace["decision"] >= decision, other[name], noise[name])
        noise[name] = np.where(
            (trace["decision"] < decision) & (end_s > now_s), slower, noise[name]
        )
    noise["dice"][0, decision:] = other["dice"][0, decision:]
    state = replay(instances, trace, decision, ()).state
    noise["late_s"][0, : state.calls.size] += np.isinf(state.calls[0]["arrival_s"]) * (
        1 + seed % 999
    )
    # Outside trucks' dice go round, so only those past all that were used can change.
    moves = state.yard_cranes.size * (1 + state.yard_cranes["outside_begun"].max())
    used = 1 + max(state.clock["outside_trucks"].max(), moves)
    noise["gate_dice"][0, used:] = other["dice"][0, used:]
    return instances._replace(noise=noise)


def replay(instances, trace, decision, features=FEATURES):
    """The batch as it stands at `decision`, after the traced choices before it."""
    batch = Batch(instances, features)
    for task in trace.sort_values("decision").index[: decision - 1]:
        batch.step([np.arange(instances.cranes) != instances.tasks[0, task]["crane"]])
    return batch


@settings(max_examples=200)
@given(terminals | days, policies, seeds)
def test_redrawing_everything_unfinished_leaves_the_observation_as_it_was(terminal, policy, seed):
    trace, _ = play_traced(policy, *terminal)
    decision = 1 + seed % len(trace)
    other = with_another_future(terminal[1], trace, decision, seed)
    assert not np.array_equal(other.noise, terminal[1].noise)
    seen, seen_again = (replay(each, trace, decision).observe() for each in (terminal[1], other))
    assert np.array_equal(seen.values, seen_again.values)
    assert np.array_equal(seen.allowed, seen_again.allowed)
