import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from mo_gymnasium import wrappers
from mo_gymnasium.wrappers import vector

import moo_dispatch as md
from moo_dispatch.objectives import Objectives
from tests.terminals import SMALL

ID = "moo_dispatch:TruckDispatch-v0"
EMPTY_M = md.FEATURE_SETS["extended"].index("empty_m")
OBJECTIVES = ["idle_min_per_qc", "empty_m_per_task"]


def nearest(observation, info):
    mask = info["action_mask"]
    return np.where(mask, observation.reshape(*mask.shape, -1)[..., EMPTY_M], np.inf).argmin(-1)


def episode(env, **options):
    (observation, info), rewards, ended = env.reset(**options), [], False
    while not np.all(ended):
        observation, reward, ended, _, info = env.step(nearest(observation, info))
        rewards.append(reward)
    return np.array(rewards), info


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_the_checker_passes_on_the_scalarised_form():
    env = wrappers.LinearReward(gym.make(ID, scenario=SMALL), np.array([1.0, 0.01]))
    check_env(env, skip_render_check=True, skip_close_check=True)
    assert env.unwrapped.reward_dim == 2


def test_rewards_add_up_to_minus_the_objectives_of_the_test_instances():
    expected = md.evaluate("shortest-distance", SMALL, episodes=3)[OBJECTIVES].to_numpy()
    env = gym.make(ID, scenario=SMALL, split="test")
    alone = [episode(env)[0] for _ in range(3)]
    assert -np.sum(alone, axis=1) == pytest.approx(expected)
    assert all(env.unwrapped.reward_space.contains(reward) for reward in alone[0])
    together, _ = episode(gym.make_vec(ID, 3, scenario=SMALL, split="test"))
    assert np.array_equal(together.swapaxes(0, 1), alone)


@pytest.mark.parametrize("features", ["extended", "all"])
def test_priced_rewards_pay_each_steps_waste_and_leave_the_sum_and_the_rest_alone(features):
    options = {"scenario": SMALL, "split": "test", "features": features}
    plain, _ = episode(gym.make_vec(ID, 2, **options))
    envs = gym.make_vec(ID, 2, priced_rewards=True, **options)
    priced, _ = episode(envs)
    assert priced.sum(axis=0) == pytest.approx(plain.sum(axis=0))
    assert np.array_equal(priced[..., 0], plain[..., 0])
    assert all(envs.unwrapped.reward_space.contains(reward) for reward in priced[:, 0])
    env = gym.make(ID, **options | {"features": "all"})
    (observation, info), waste = env.reset(), md.FEATURE_SETS["all"].index("waste_m")
    for reward in priced[:-1, 0, 1]:
        crane = nearest(observation, info)
        expected = -observation.reshape(SMALL.cranes, -1)[crane, waste] / SMALL.tasks
        assert reward == pytest.approx(expected, abs=1e-5)
        observation, *_, info = env.step(crane)


def test_priced_rewards_need_a_distance_to_price():
    with pytest.raises(md.InputError, match="needs empty"):
        gym.make(ID, scenario=SMALL, objectives="idle", priced_rewards=True)


def test_a_masked_crane_stands_for_the_next_allowed_one():
    env = gym.make(ID, scenario=SMALL)
    env.reset(seed=0)
    assert [env.step(2)[-1]["crane"] for _ in range(5)] == [2, 3, 0, 1, 2]


@pytest.mark.parametrize("action", [-1, 4, 1.5, [1, 2]])
def test_an_action_that_is_no_crane_is_refused(action):
    env = gym.make(ID, scenario=SMALL)
    env.reset(seed=0)
    with pytest.raises(md.InputError, match="from 0 to 3"):
        env.step(action)


def test_mo_gymnasiums_wrappers_work():
    env = wrappers.MORecordEpisodeStatistics(gym.make(ID, scenario=SMALL))
    rewards, info = episode(env, seed=1)
    assert info["episode"]["r"] == pytest.approx(rewards.sum(axis=0), rel=1e-5)
    reshaped = wrappers.MOClipReward(wrappers.MONormalizeReward(env, idx=0), 1, -1, 1)
    assert episode(reshaped, seed=1)[0][:, 1].min() == -1
    for envs in (
        vector.MOSyncVectorEnv([lambda: gym.make(ID, scenario=SMALL)] * 2),
        gym.make_vec(ID, 2, scenario=SMALL),
    ):
        rewards, info = episode(vector.MORecordEpisodeStatistics(envs), seed=1)
        assert info["episode"]["r"] == pytest.approx(rewards.sum(axis=0), rel=1e-5)


def test_the_batch_starts_new_episodes_on_the_step_after_the_last():
    envs = gym.make_vec(ID, 2, scenario=SMALL)
    episode(envs, seed=0)
    observation, reward, ended, _, info = envs.step(np.zeros(2, int))
    assert (reward.any(), ended.any(), info["action_mask"].all()) == (False, False, True)
    assert observation in envs.observation_space


def test_a_frame_can_be_drawn_from_the_start_to_the_end():
    env = gym.make(ID, scenario=SMALL, render_mode="rgb_array")
    env.reset(seed=0)
    frames = [env.render()]
    for _ in range(2):
        for _ in range(SMALL.tasks // 2):
            env.step(0)
        frames.append(env.render())
    assert {(frame.shape, str(frame.dtype)) for frame in frames} == {((320, 1000, 3), "uint8")}
    assert len({frame.tobytes() for frame in frames}) == 3


@pytest.mark.parametrize("objectives", ["empty", "turnaround,idle,empty"])
def test_rewards_add_up_to_any_objectives(objectives):
    expected = md.evaluate("shortest-distance", SMALL, episodes=2)[Objectives(objectives).columns]
    envs = gym.make_vec(ID, 2, scenario=SMALL, split="test", objectives=objectives)
    assert -episode(envs)[0].sum(axis=0) == pytest.approx(expected.to_numpy())
    assert envs.reward_space.shape == (envs.reward_dim,) == expected.shape[1:]


def wrapped(size, **options):
    return vector.MOSyncVectorEnv([lambda: gym.make(ID, scenario=SMALL, **options)] * size)


def test_copies_in_gymnasiums_own_wrapper_never_share_a_test_instance():
    envs = wrapped(3, split="test")
    played = -np.stack([episode(envs, seed=seed)[0].sum(axis=0) for seed in (0, None)], axis=1)
    assert len(np.unique(played[..., 0])) == 6
    for seed, own in enumerate(played):
        expected = md.evaluate("shortest-distance", SMALL, episodes=2, seed=seed)[OBJECTIVES]
        assert own == pytest.approx(expected.to_numpy(), rel=1e-5)


@pytest.mark.parametrize("split", ["training", "test"])
def test_the_batch_takes_a_list_of_seeds_and_a_reset_mask_as_gymnasiums_wrapper_does(split):
    def history(envs):
        observation, info = envs.reset(seed=[5, 0, 9])
        for step in range(2 * SMALL.tasks):
            if step in (7, 20):
                mask = np.array([step == 7, True, False])
                seeds = [None, 3, None] if step == 20 else None
                observation, info = envs.reset(seed=seeds, options={"reset_mask": mask})
                yield info["_action_mask"]
            observation, *results, info = envs.step(np.full(3, step % SMALL.cranes))
            yield from (observation, *results, info["action_mask"])

    native = gym.make_vec(ID, 3, scenario=SMALL, split=split)
    for ours, theirs in zip(history(native), history(wrapped(3, split=split)), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-6)


@pytest.mark.parametrize(
    "options", [{"seed": [1, 2]}, {"options": {"reset_mask": np.ones(2, bool)}}]
)
def test_seeds_or_a_mask_of_the_wrong_length_are_refused(options):
    with pytest.raises(md.InputError, match="3"):
        gym.make_vec(ID, 3, scenario=SMALL).reset(**options)


def test_the_batch_draws_a_frame_for_each_copy():
    frames = []
    for envs in (
        gym.make_vec(ID, 2, scenario=SMALL, render_mode="rgb_array"),
        wrapped(2, render_mode="rgb_array"),
    ):
        envs.reset(seed=[0, 1])
        for _ in range(25):
            envs.step(np.zeros(2, int))
        frames.append([frame.tobytes() for frame in envs.render()])
    assert frames[0] == frames[1]
    assert len(set(frames[0])) == 2


def test_more_copies_than_memory_would_hold_are_refused_at_once():
    with pytest.raises(md.InputError, match="from 1 to 14,285"):
        gym.make_vec(ID, 100_000)
