"""An outside learner: MORL-Baselines' Envelope Q-learning, one network for all preferences."""

import time

import gymnasium as gym
import numpy as np
import torch
from morl_baselines.multi_policy.envelope.envelope import Envelope

import moo_dispatch as md

PROBLEM, STEPS = "shift-small", 10_000
torch.set_num_threads(1)
torch.manual_seed(0)
np.random.seed(0)  # noqa: NPY002 - its replay buffer draws from NumPy's global generator


class Shaped(gym.Wrapper):
    """One step says almost nothing about turnaround, so this charges for hungry critical cranes."""

    def step(self, action):
        seen, reward, *rest = self.env.step(action)
        columns = seen.reshape(self.action_space.n, -1).T
        cranes = dict(zip(self.unwrapped.features, columns, strict=True))
        return seen, np.array([-cranes["hunger"] @ cranes["is_critical"], reward[1]]), *rest


options = {"features": "priced", "priced_rewards": True, "scaled": True}
env = Shaped(gym.make("moo_dispatch:TruckDispatch-v0", scenario=PROBLEM, **options))
env.reset(seed=0)
env.action_space.seed(0)
agent = Envelope(
    env,
    gamma=0.7,
    net_arch=[128, 128],
    batch_size=64,
    num_sample_w=2,
    per=False,
    learning_rate=5e-4,
    initial_epsilon=1.0,
    final_epsilon=0.1,
    epsilon_decay_steps=STEPS // 2,
    log=False,
    device="cpu",
    seed=0,
)
network = agent.q_net


def act(observations, weights, masks):
    with torch.no_grad():
        values = network(torch.tensor(observations), torch.tensor(weights)).numpy()
    return np.where(masks, (values * weights[:, None]).sum(axis=-1), -np.inf).argmax(axis=1)


def show(name, policy):
    means = md.evaluate(policy, PROBLEM, episodes=32, split="validation").mean()
    print(f"{name}: {means['turnaround_min']:.0f} min, {means['empty_m_per_task']:.0f} m a task")


show("random", "random")
show("untrained", md.entry(act, env))
started = time.process_time()
agent.train(STEPS)
seconds, episodes = time.process_time() - started, -(-STEPS // env.unwrapped.scenario.tasks)
entry = md.entry(act, env, seconds=seconds, episodes=episodes)
show("trained", entry)
print(md.suite({"envelope": entry}, PROBLEM, published=True, out="envelope-results"))
