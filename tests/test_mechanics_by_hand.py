"""Cases worked by hand on the ring terminal.

On an empty yard road a truck does 30 km/h, so the 250 m to the blocks take 30 s.
"""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.features import FEATURE_SETS
from tests.terminals import play_in_order, ring_instance

DISCHARGE_A, LOAD_A, LOAD_B = ("DISCHARGE", "A"), ("LOAD", "A"), ("LOAD", "B")


def test_a_late_truck_leaves_the_crane_idle_as_in_figure_3_4():
    trace, outcomes = play_in_order(ring_instance(1, [DISCHARGE_A] * 2))
    # 30 s to the crane, 100 s there, 20 + 30 s to the block, 50 s there, then 550 m back.
    assert list(trace["quay_start_s"]) == approx([30, 285])
    assert outcomes.idle_total_s == approx(30 + (285 - 130))
    assert outcomes.empty_m_per_task == approx((300 + 550) / 2)
    assert outcomes.makespan_min == approx(485 / 60)


def test_an_early_truck_queues_as_in_figure_3_5():
    trace, outcomes = play_in_order(ring_instance(2, [DISCHARGE_A] * 2))
    assert list(trace["quay_arrival_s"]) == approx([30, 30])
    assert list(trace["quay_start_s"]) == approx([30, 130])
    assert outcomes.idle_total_s == approx(30)


def test_a_truck_that_overtakes_waits_for_its_turn_at_the_quay():
    trace, outcomes = play_in_order(ring_instance(2, [LOAD_A, DISCHARGE_A]))
    # The first truck needs 50 + 30 s to the block, 50 s there and 55 s to the crane.
    assert list(trace["quay_arrival_s"]) == approx([185, 30])
    assert list(trace["quay_start_s"]) == approx([185, 285])
    assert outcomes.idle_total_s == approx(185)


def test_a_yard_crane_serves_whoever_comes_first():
    instances = ring_instance(2, [LOAD_A, LOAD_A])
    instances.noise["empty_mps"][0, 0] = 5
    trace, _ = play_in_order(instances)
    # The slow truck enters at 100 s behind a queue of one, at 28 km/h.
    assert list(trace["yard_start_s"]) == approx([100 + 250 / 28 * 3.6, 80])


@pytest.mark.parametrize(("queued", "kmh"), [(0, 30), (1, 28), (4, 22), (10, 10), (13, 10)])
def test_both_blocks_queues_slow_their_shared_road(queued, kmh):
    instances = ring_instance(queued + 1, ([LOAD_A, LOAD_B] * 7)[: queued + 1])
    instances.noise["empty_mps"][0, -1] = 5  # enters the road at 100 s, when the others are queuing
    last = play_in_order(instances)[0].iloc[-1]
    assert last["road_entry_s"] == approx(100)
    assert last["yard_arrival_s"] == approx(100 + 250 / kmh * 3.6)


def test_a_relocation_delays_its_own_truck_and_the_next_in_the_queue():
    instances = ring_instance(2, [LOAD_A, LOAD_A])
    plain, _ = play_in_order(instances)
    instances.noise["yard_s"][0, 0] += 60
    buried, outcomes = play_in_order(instances)
    assert list(plain["yard_end_s"]) == approx([130, 180])
    assert list(buried["yard_end_s"]) == approx([190, 240])
    assert outcomes.idle_total_s == approx(185 + 60)


def test_the_yard_gantry_travels_from_where_it_last_worked_once_service_starts():
    trace, _ = play_in_order(ring_instance(1, [("LOAD", "A", 5), ("LOAD", "A", 2)]))
    assert list(trace["yard_end_s"] - trace["yard_start_s"]) == approx([40 + 50, 30 + 50])


def test_a_bay_ahead_is_near_and_a_bay_behind_means_going_round():
    for bay, metres in ((5, 20), (1, 980)):
        trace, _ = play_in_order(ring_instance(1, [("DISCHARGE", "A", 3), ("LOAD", "B", bay)]))
        assert trace["empty_m"][1] == metres


def test_every_crane_gets_a_truck_before_any_gets_a_second():
    trace, _ = play_in_order(ring_instance(3, [DISCHARGE_A] * 3, [LOAD_B]))
    assert list(trace["decision"]) == [1, 3, 4, 2]


def test_a_crane_without_tasks_is_neither_idle_nor_counted():
    _, outcomes = play_in_order(ring_instance(1, [], [DISCHARGE_A]))
    assert outcomes.idle_min_per_qc == approx(40 / 60)


def test_the_thesis_features_of_a_truck_that_has_just_left_the_yard():
    instances = ring_instance(2, [DISCHARGE_A, LOAD_B], [LOAD_B, ("LOAD", "B", 2), DISCHARGE_A])
    batch = Batch(instances, FEATURE_SETS["thesis"])
    for _ in range(2):
        batch.step([[0, 1]])
    # At 230 s truck 1 is free at block A; truck 2 has been under QC2 since 195 s.
    assert batch.minutes == approx(230 / 60)
    assert batch.observe().values[0].tolist() == [
        [1, 550, 0, 0, 0, 0, 0, 0, 1, 0],
        [2, 650, 10, 350, 1, 0, 1, 0, 1, 0],
    ]


@pytest.mark.parametrize(
    ("scores", "crane"),
    [
        ([2, 1], 1),
        ([1, 1], 0),
        ([np.nan, 5], 1),
        ([np.nan, np.inf], 1),
        ([0, -np.inf], 1),
        ([np.nan, np.nan], 0),
    ],
)
def test_the_lowest_score_wins_then_the_first_crane_and_nan_last(scores, crane):
    assert Batch(ring_instance(1, [LOAD_A], [LOAD_B]), ()).step([scores]) == [crane]


def test_a_masked_crane_loses_whatever_its_score():
    assert Batch(ring_instance(1, [], [LOAD_B]), ()).step([[-np.inf, np.nan]]) == [1]
