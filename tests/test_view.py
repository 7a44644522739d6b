"""The dispatcher's view: what it shows, and that nothing of the future is in it."""

import gc
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx  # noqa: PT013

from moo_dispatch.errors import InputError
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.own import as_policy
from moo_dispatch.policies.playing import play
from moo_dispatch.policies.portfolio import Portfolio
from moo_dispatch.simulator.episodes import Batch, Observation
from moo_dispatch.simulator.view import View
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.operations import Call, Operations, Shift
from moo_dispatch.terminal.seeds import Stream
from tests.terminals import SMALL, days, play_traced, policies, ring_instance, seeds, terminals
from tests.test_mechanics_properties import replay, with_another_future

LOAD, DISCHARGE = ("LOAD", "A"), ("DISCHARGE", "A")
SEVERAL = draw_instances(SMALL, Stream.VALIDATION, range(3))


def everything(view):
    """All that its public names lead to."""
    tasks = view.tasks(9)
    read = {
        "tasks": tasks,
        "distance_m": view.distance_m(view.trucks.place, tasks.dropoff),
        "means": np.array(view.means),
        **{name: getattr(view, name) for name in ("now_s", "truck", "trucks", "cranes", "calls")},
    }
    public = {name for name in dir(view) if not name.startswith("_")}
    assert public == {*read, "take", "without_future"}
    return read


def with_mean_times(instances):
    """As the ring's noise has them, so that every expectation should come true."""
    site = instances.site._replace(
        empty_s_per_m=0.1,
        loaded_s_per_m=0.1,
        quay_cycle_s=100.0,
        yard_gantry_s=0.0,
        yard_store_s=50.0,
        yard_fetch_s=50.0,
    )
    return instances._replace(site=site)


def after(instances, cranes):
    batch = Batch(with_mean_times(instances), ())
    for crane in cranes:
        batch.step([np.arange(2) != crane])
    return batch.observe().view


def test_the_ring_by_hand():
    view = after(ring_instance(4, [DISCHARGE] * 4, [LOAD] * 2), [0, 1, 0])
    (trucks,), (cranes,), (tasks,) = view.trucks, view.cranes, view.tasks(2)
    assert (view.now_s[0], view.truck[0]) == (0, 3)
    assert (list(trucks.task), list(trucks.crane)) == ([0, 4, 1, -1], [0, 1, 0, -1])
    # A discharge: 30 s to the crane, 100 under it, 45 to the block and 50 there; the second is a
    # move behind. The load: 75 s to the block, 50 there, 65 to the crane and 100 under it.
    assert trucks.free_s == approx([225, 290, 325, 0])
    assert (cranes.free_s, list(cranes.awaited)) == (approx([230, 290]), [2, 1])
    assert tasks.exists.tolist() == [[True, True], [True, False]]
    assert tasks.need_s == approx(np.array([[230, 330], [290, 0]]))
    assert tasks.lead_s[:, 0] == approx([0, 115])
    assert tasks.left_on_call.tolist() == [[2, 1], [1, 0]]
    metres = view.distance_m(view.trucks.place, view.tasks(1).pickup)[0, :, :, 0]
    assert metres.tolist() == [[550, 0], [900, 350], [550, 0], [300, 750]]


def test_trucks_bound_for_one_yard_crane_are_expected_to_queue():
    view = after(ring_instance(3, [LOAD] * 2, [LOAD]), [0, 1])
    assert view.trucks.free_s[0] == approx([75 + 50 + 55 + 100, 75 + 100 + 65 + 100, 0])
    assert view.tasks(1).yard_free_s[0, 0, 0] == approx(175)


def test_a_call_that_has_not_come_shows_only_its_plan():
    day = Operations((Call("now", 0, 5), Call("later", 60, 10, 200)), shifts=[Shift(0, 1)])
    instances = ring_instance(2, [LOAD], [LOAD] * 2, day=day, calls=[0, 1, 1])
    instances.noise["late_s"][0, 1] = 900
    view = after(instances, [])
    assert view.calls[0].tolist() == [
        (0, np.inf, 300, True, 0, 300, True, 1),
        (3600, 12_000, 600, False, np.inf, np.inf, False, 2),
    ]
    assert view.tasks(1).need_s.ravel().tolist() == [300, np.inf]
    assert view.tasks(1).is_open.ravel().tolist() == [True, False]
    assert view.trucks.on_duty.tolist() == [[True, False]]


@settings(max_examples=150)
@given(terminals | days, policies, seeds)
def test_redrawing_everything_unfinished_leaves_the_view_as_it_was(terminal, policy, seed):
    trace, _ = play_traced(policy, *terminal)
    decision = 1 + seed % len(trace)
    futures = terminal[1], with_another_future(terminal[1], trace, decision, seed)
    seen, again = (replay(each, trace, decision).observe() for each in futures)
    for one, other in zip(*(everything(each.view).values() for each in (seen, again)), strict=True):
        assert np.array_equal(one, other)

    view, allowed = seen.view, seen.allowed[0]
    trucks, heads = view.trucks[0], view.tasks(1)[0, :, 0]
    assert trucks[view.truck[0]].on_duty
    assert (trucks.free_s >= view.now_s[0]).all()
    assert np.isfinite(trucks.free_s).all()
    assert heads.is_open[allowed].all()
    assert [(trucks.crane == c).sum() for c in range(len(heads))] == list(view.cranes.working[0])
    metres = view.distance_m(view.trucks.place, view.tasks(1).pickup)[0, view.truck[0], :, 0]
    assert metres[allowed] == approx(seen.empty_m[0, allowed])


def test_not_even_its_private_parts_hold_the_noise_or_the_calendar():
    batch = Batch(SEVERAL, ())
    view, arrays = batch.observe().view, []
    everything(view)
    waiting = [view]
    while waiting:
        thing = waiting.pop()
        if isinstance(thing, np.ndarray):
            arrays.append(thing if thing.base is None else thing.base)
        elif isinstance(thing, View | tuple | dict):
            waiting += gc.get_referents(thing)
    assert any(array is batch.state.trucks for array in arrays)
    for hidden in (SEVERAL.noise, batch.state.calendar):
        assert not any(np.may_share_memory(array, hidden) for array in arrays)


def test_its_arrays_are_read_only_copies():
    batch = Batch(SEVERAL, ())
    read = everything(batch.observe().view)
    for name in ("now_s", "truck", "trucks", "cranes", "calls", "tasks"):
        with pytest.raises(ValueError, match="read-only"):
            read[name][...] = 0
    kept = {name: array.copy() for name, array in read.items()}
    for _ in range(20):
        batch.step(np.zeros((3, 4)))
    assert all(np.array_equal(read[name], kept[name]) for name in read)


def test_misuse_gets_a_clear_error():
    batch = Batch(SEVERAL, ())
    seen = batch.observe()
    places = seen.view.trucks.place
    nowhere = places.copy()
    nowhere["road"] = 10**6
    for wrong, message in [(places[0], "axis of episodes"), (3, "view's own"), (nowhere, "road")]:
        with pytest.raises(InputError, match=message):
            seen.view.distance_m(places, wrong)
    with pytest.raises(InputError, match="depth"):
        seen.view.tasks(0)
    with pytest.raises(InputError, match="no view"):
        _ = Observation.joined([seen]).view
    batch.step(np.zeros((3, 4)))
    with pytest.raises(InputError, match="until its decision is made"):
        _ = seen.view.trucks


def test_each_member_of_a_portfolio_sees_its_own_episodes():
    def soonest(seen):
        return seen.view.tasks(1).need_s[..., 0]

    def nearest(seen):
        view = seen.view
        metres = view.distance_m(view.trucks.place, view.tasks(1).pickup[..., 0])
        return metres[np.arange(len(metres)), view.truck]

    members = [Member(as_policy(each, ())) for each in (nearest, soonest)]
    mixed = play(Portfolio(members), SEVERAL, lambda _: np.array([1.0, 0.0, 1.0]))
    alone = np.array([play(policy, SEVERAL) for policy, _ in members])
    assert np.array_equal(mixed, np.where([True, False, True], alone[1], alone[0]))
    assert np.array_equal(alone[0], play(as_policy(lambda seen: seen.empty_m), SEVERAL))


def test_the_example_runs_by_name_and_gains_by_reading_the_view(cli):
    example = Path(__file__).parents[1] / "docs" / "examples" / "with_the_view.py"
    options = "--tasks", 120, "--cranes", 8, "--trucks", 30, "--episodes", 8, "--json"
    ours, rule = (
        json.loads(cli("evaluate", name, *options)[1])
        for name in (f"{example}:considerate", "most-urgent")
    )
    assert ours["empty_m_per_task"] < rule["empty_m_per_task"]
    assert ours["idle_min_per_qc"] < rule["idle_min_per_qc"]
