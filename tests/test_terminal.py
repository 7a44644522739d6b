from dataclasses import replace

import numpy as np
import pytest

from moo_dispatch.errors import InputError
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import CONFIGURATIONS, SCENARIOS
from moo_dispatch.terminal.roads import Road, distance_m, gap_table
from moo_dispatch.terminal.seeds import Stream


def draw(name, count=8, **sizes):
    return draw_instances(SCENARIOS[name].resized(**sizes), Stream.VALIDATION, range(count))


def test_distances_follow_one_way_roads_and_take_the_shortest_link():
    links = [Road("b", "c", 70), Road("b", "c", 50), Road("d", "a", 400)]
    gaps = gap_table([Road("a", "b", 100), Road("c", "d", 200)], links)
    assert distance_m(gaps, 0, 30.0, 1, 20.0) == 70 + 50 + 20
    assert distance_m(gaps, 1, 20.0, 0, 30.0) == 180 + 400 + 30
    assert distance_m(gaps, 0, 30.0, 0, 30.0) == 0
    assert distance_m(gaps, 0, 30.0, 0, 29.0) == 750 - 1


def test_a_dead_end_is_infinitely_far_from_anywhere():
    assert gap_table([Road("a", "b", 100)], []).tolist() == [[np.inf]]


def test_the_pareto_scenario_has_the_sizes_of_section_5_5():
    layout = SCENARIOS["pareto"].map.layout
    assert (len(layout.cranes), len(layout.blocks), len(set(layout.vessels))) == (28, 100, 7)
    assert draw("pareto").tasks.shape == (8, 700)
    assert len(SCENARIOS["config-1"].map.layout.blocks) == 110


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_configurations_spread_and_stack_containers_as_table_4_1_says(name):
    *_, mixed, centralised = CONFIGURATIONS[name]
    drawn = draw(name).tasks
    counts = [len(set(row["block"][row["crane"] == c])) for row in drawn for c in set(row["crane"])]
    assert max(counts) <= 2 if centralised else min(counts) > 2
    loads, discharges = (set(drawn["block"][drawn["is_load"] == kind]) for kind in (True, False))
    assert bool(loads & discharges) == mixed


def test_an_instance_is_the_same_in_any_batch_and_for_any_fleet():
    many = draw("pareto")
    one = draw_instances(SCENARIOS["pareto"].resized(trucks=80), Stream.VALIDATION, [5])
    assert np.array_equal(one.tasks[0], many.tasks[5])
    assert np.array_equal(one.noise[0], many.noise[5])


def test_streams_and_seeds_never_share_an_instance():
    firsts = [
        noise["quay_s"][0]
        for stream in Stream
        for seed in range(4)
        for noise in draw_instances(SCENARIOS["config-1"], stream, range(6), seed).noise
    ]
    assert len(set(firsts)) == len(firsts)


def test_speeds_stay_inside_table_3_3_and_chapter_4_has_no_road_noise():
    noise = draw("pareto").noise
    for field, low, high in (
        ("empty_mps", 40, 50),
        ("loaded_mps", 30, 40),
        ("yard_gantry_mps", 1.8, 5.4),
    ):
        assert (noise[field].min() * 3.6, noise[field].max() * 3.6) == pytest.approx(
            (low, high), abs=0.05
        )
    assert np.unique(draw("config-1").noise["empty_mps"] * 3.6) == pytest.approx([45])


def test_expected_times_are_the_means_of_the_drawn_ones():
    site, tasks, noise = draw("config-3", 64)
    standing = tasks["quay_gantry_m"] == 0
    assert noise["quay_s"][standing].mean() == pytest.approx(site.quay_cycle_s, rel=0.01)
    assert noise["yard_s"][tasks["is_load"]].mean() == pytest.approx(site.yard_fetch_s, rel=0.02)
    assert noise["yard_s"][~tasks["is_load"]].mean() == pytest.approx(site.yard_store_s, rel=0.01)
    assert 25 <= 3600 / noise["quay_s"].mean() <= 50


def test_relocations_add_whole_moves_to_loads_only_and_more_in_mixed_stacking():
    mixed = SCENARIOS["config-2"]
    unburied = replace(mixed, storage=replace(mixed.storage, relocations_per_load=0))
    buried, plain = (
        draw_instances(each, Stream.VALIDATION, range(32)) for each in (mixed, unburied)
    )
    moves = (buried.noise["yard_s"] - plain.noise["yard_s"]) / mixed.equipment.relocation_s
    assert moves == pytest.approx(moves.round())
    assert not moves[~buried.tasks["is_load"]].any()
    assert (
        moves[buried.tasks["is_load"]].mean() > SCENARIOS["config-6"].storage.relocations_per_load
    )


def test_there_may_be_fewer_tasks_than_cranes():
    assert draw("pareto", tasks=5).working_cranes == 5


@pytest.mark.parametrize("sizes", [{"trucks": 0}, {"cranes": 10**6}, {"tasks": 10**9}])
def test_sizes_past_the_limits_are_refused(sizes):
    with pytest.raises(InputError, match=next(iter(sizes))):
        SCENARIOS["pareto"].resized(**sizes)
