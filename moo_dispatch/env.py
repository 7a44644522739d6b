"""The Gymnasium environment `moo_dispatch:TruckDispatch-v0`, in MO-Gymnasium's conventions."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.reading.scenarios import find_scenario
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import SPLITS, Stream

Info = dict[str, Any]
Floats = NDArray[np.float32]
BOUND = 1e9  # far beyond any feature or reward; spaces should be finite


class _Episodes:
    """What both environments do, for `count` episodes in lock step."""

    def __init__(
        self,
        count: int,
        scenario: Scenario | str = "pareto",
        trucks: int | None = None,
        cranes: int | None = None,
        tasks: int | None = None,
        features: str = "extended",
        split: str = "training",
        render_mode: str | None = None,
    ) -> None:
        scenario = scenario if isinstance(scenario, Scenario) else find_scenario(scenario, None)
        self.count, self.scenario = count, scenario.resized(trucks, cranes, tasks)
        self.features = look_up("feature set", features, FEATURE_SETS)
        self.stream, self._next = look_up("split", split, SPLITS), 0
        self.render_mode = render_mode and look_up(
            "render mode", render_mode, {"rgb_array": "rgb_array"}
        )
        size = self.scenario.cranes
        self.observation_space = spaces.Box(-BOUND, BOUND, (size * len(self.features),))
        self.action_space = spaces.Discrete(size)
        self.reward_space = spaces.Box(-BOUND, 0, (2,), np.float64)
        # Row `a` scores crane `a` lowest, then those after it, round to the one before.
        self._turns = ((np.arange(size) - np.arange(size)[:, None]) % size).astype(float)

    def reset(self, rng: np.random.Generator, seeded: bool) -> None:
        """Training instances are drawn at random. Others come in order, afresh when seeded."""
        first = 0 if seeded else self._next
        self._next = first + self.count
        training = self.stream == Stream.TRAINING
        indices = rng.integers(2**62, size=self.count) if training else np.arange(first, self._next)
        instances = draw_instances(self.scenario, self.stream, indices.tolist())
        self.batch = Batch(instances, self.features)
        self._units = np.array([60.0 * instances.working_cranes, self.scenario.tasks])

    def step(self, actions: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Rewards, and the cranes that got the trucks."""
        valid = actions.dtype.kind in "iu" and actions.shape == (self.count,)
        if not valid or actions.min() < 0 or actions.max() >= len(self._turns):
            raise InputError(f"an action is a crane, from 0 to {len(self._turns) - 1}: {actions}")
        before = self.batch.totals[:, :2].copy()
        chosen = self.batch.step(self._turns[actions])
        # Rounding can put a step with no idle time a hair above zero.
        return np.minimum((before - self.batch.totals[:, :2]) / self._units, 0), chosen

    def observe(self) -> tuple[Floats, NDArray[np.bool_]]:
        seen = self.batch.observe()
        self.mask = seen.allowed
        return seen.values.reshape(self.count, -1).astype(np.float32), seen.allowed

    def render(self) -> NDArray[np.uint8] | None:
        from moo_dispatch.reporting.episode_plots import picture

        return picture(self.batch, self.scenario.map.layout) if self.render_mode else None


class TruckDispatchEnv(gymnasium.Env[Floats, Any]):
    """A step sends the waiting truck to a crane. A masked crane stands for the next allowed one.

    The rewards add up to minus (idle minutes per crane, empty metres per task).
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012
    reward_dim = 2

    def __init__(self, **options: Any) -> None:
        self._episodes = episodes = _Episodes(1, **options)
        self.observation_space = episodes.observation_space
        self.action_space = episodes.action_space
        self.reward_space, self.render_mode = episodes.reward_space, episodes.render_mode
        self.features = episodes.features

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed, options=options)
        self._episodes.reset(self.np_random, seed is not None)
        observation, mask = self._episodes.observe()
        return observation[0], {"action_mask": mask[0].astype(np.int8)}

    def step(self, action: int) -> tuple[Floats, Any, bool, bool, Info]:
        rewards, chosen = self._episodes.step(np.asarray(action).reshape(-1))
        observation, mask = self._episodes.observe()
        info = {"action_mask": mask[0].astype(np.int8), "crane": int(chosen[0])}
        return observation[0], rewards[0], not self._episodes.batch.decisions_left, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Under the name that sb3-contrib looks for."""
        return np.asarray(self._episodes.mask[0])

    def render(self) -> Any:
        return self._episodes.render()


class TruckDispatchVectorEnv(VectorEnv[Floats, Any, Any]):
    """Many episodes in one compiled call. They end together, and the next step resets them all."""

    metadata: ClassVar[Info] = TruckDispatchEnv.metadata | {  # type: ignore[misc]
        "autoreset_mode": AutoresetMode.NEXT_STEP
    }
    reward_dim = 2

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        if not 1 <= num_envs <= 100_000:
            raise InputError(f"num_envs must be from 1 to 100,000, not {num_envs}")
        self._episodes = episodes = _Episodes(num_envs, **options)
        self.num_envs, self.render_mode = num_envs, episodes.render_mode
        self.single_observation_space = episodes.observation_space
        self.single_action_space = episodes.action_space
        self.observation_space = batch_space(episodes.observation_space, num_envs)
        self.action_space = batch_space(episodes.action_space, num_envs)
        self.reward_space, self.features = episodes.reward_space, episodes.features

    def _observe(self, **more: NDArray[Any]) -> tuple[Floats, Info]:
        observation, mask = self._episodes.observe()
        info = {"action_mask": mask.astype(np.int8), **more}
        return observation, info | {f"_{name}": np.ones(self.num_envs, bool) for name in info}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed, options=options)
        self._episodes.reset(self.np_random, seed is not None)
        return self._observe()

    def step(self, actions: Any) -> tuple[Floats, Any, Any, Any, Info]:
        if self._episodes.batch.decisions_left:
            rewards, chosen = self._episodes.step(np.asarray(actions))
            observation, info = self._observe(crane=chosen)
        else:
            rewards, (observation, info) = np.zeros((self.num_envs, 2)), self.reset()
        ended = np.full(self.num_envs, not self._episodes.batch.decisions_left)
        return observation, rewards, ended, np.zeros(self.num_envs, bool), info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._episodes.mask

    def render(self) -> Any:
        """Only the first episode is drawn."""
        frame = self._episodes.render()
        return None if frame is None else (frame,)
