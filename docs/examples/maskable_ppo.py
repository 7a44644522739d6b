"""An outside learner on the Gymnasium environment. It needs `pip install sb3-contrib`."""

import sys

import gymnasium as gym
import numpy as np
from mo_gymnasium.wrappers import LinearReward
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import moo_dispatch as md

terminal = md.scenario(trucks=14, cranes=4, tasks=48)


def scalarised():
    env = gym.make("moo_dispatch:TruckDispatch-v0", scenario=terminal)
    return LinearReward(env, weight=np.array([1.0, 0.01]))  # a minute per crane is worth 100 m


envs = VecNormalize(make_vec_env(scalarised, n_envs=4, seed=0))
model = MaskablePPO("MlpPolicy", envs, n_steps=240, batch_size=120, seed=0)


class Learnt:
    """The model as a policy, so that it is scored like any other."""

    features, conditioned = md.FEATURE_SETS["extended"], False

    def score(self, seen):
        flat = envs.normalize_obs(seen.values.reshape(len(seen.values), -1))
        chosen, _ = model.predict(flat, action_masks=seen.allowed, deterministic=True)
        return np.arange(terminal.cranes) != chosen[:, None]


print("before", md.evaluate(Learnt(), terminal).mean(), sep="\n")
model.learn(int(sys.argv[1]) if sys.argv[1:] else 20_000)
print("after", md.evaluate(Learnt(), terminal).mean(), sep="\n")
