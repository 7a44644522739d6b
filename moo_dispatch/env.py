"""The Gymnasium environment `moo_dispatch:TruckDispatch-v0`, in MO-Gymnasium's conventions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError, look_up
from moo_dispatch.problems.registry import problem_of
from moo_dispatch.reading.scenarios import find_scenario
from moo_dispatch.simulator.encoding import Encoding, Floats, action_scores
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.simulator.outcomes import TOTALS, Outcomes
from moo_dispatch.solvers.metering import charge
from moo_dispatch.terminal.instances import Instances, draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import SPLITS, Stream
lazy from moo_dispatch.reporting.episode_plots import picture

Info = dict[str, Any]
Mask = NDArray[np.bool_]
BOUND = 1e9  # far beyond any reward; spaces should be finite
MAX_COPIES = 100_000
MAX_TASKS = 10_000_000  # in all copies together: about 3 GB


@dataclass
class _Source:
    """Where a copy's instances come from. Copies may share one."""

    seed: int
    rng: np.random.Generator
    drawn: int = 0

    def next(self, stream: Stream) -> tuple[int, int]:
        """An instance's seed and index: at random for training, and otherwise in order."""
        if stream == Stream.TRAINING:
            return 0, int(self.rng.integers(2**62))
        self.drawn += 1
        return self.seed, self.drawn - 1


class _Cohort(NamedTuple):
    """Copies that were reset together, and so step and end together."""

    batch: Batch
    copies: NDArray[np.int64]  # the copy in each of the batch's rows
    live: Mask  # the rows whose copies haven't been reset since
    owed: Array  # the distance that priced rewards have left out so far


class _Episodes:
    """What both environments do, for `size` copies."""

    def __init__(
        self,
        size: int,
        scenario: Scenario | str = "pareto",
        trucks: int | None = None,
        cranes: int | None = None,
        tasks: int | None = None,
        features: str = "extended",
        split: str = "training",
        render_mode: str | None = None,
        objectives: str | Sequence[str] | None = None,
        priced_rewards: bool = False,
        scaled: bool = False,
    ) -> None:
        scenario = scenario if isinstance(scenario, Scenario) else find_scenario(scenario, None)
        self.size, self.scenario = size, scenario.resized(trucks, cranes, tasks)
        most = max(1, min(MAX_COPIES, MAX_TASKS // self.scenario.tasks))
        if not 1 <= size <= most:
            raise InputError(
                f"with {self.scenario.tasks:,} tasks each, num_envs must be from 1 to {most:,}, "
                f"not {size:,}"
            )
        self.features = look_up("feature set", features, FEATURE_SETS)
        self.stream = look_up("split", split, SPLITS)
        self.objectives = problem_of(self.scenario, objectives).objectives
        self.render_mode = render_mode and look_up(
            "render mode", render_mode, {"rgb_array": "rgb_array"}
        )
        self.encoding = Encoding(self.scenario, self.features, scaled)
        self.observation_space = spaces.Box(self.encoding.low, self.encoding.high)
        self.action_space = spaces.Discrete(self.scenario.cranes)
        if priced_rewards and "empty" not in self.objectives:
            raise InputError("priced_rewards needs empty among the objectives")
        self._priced = np.array([priced_rewards and name == "empty" for name in self.objectives])
        self._watched = tuple(dict.fromkeys([*self.features, *["waste_m"] * bool(priced_rewards)]))
        self.reward_space = spaces.Box(-BOUND, BOUND * self._priced, dtype=np.float64)
        self._cohorts: list[_Cohort] = []
        self.ended = np.ones(size, bool)
        self.sources = [_Source(0, np.random.default_rng())] * size

    def _draw(self, copies: NDArray[np.int64]) -> Instances:
        wanted = [self.sources[copy].next(self.stream) for copy in copies]
        parts = [
            draw_instances(self.scenario, self.stream, [index for _, index in same], seed)
            for seed, same in groupby(wanted, key=itemgetter(0))
        ]
        if len(parts) == 1:
            return parts[0]
        tasks = np.concatenate([part.tasks for part in parts])
        return parts[0]._replace(tasks=tasks, noise=np.concatenate([part.noise for part in parts]))

    def reset(self, chosen: Mask) -> None:
        if not (self._cohorts or chosen.all()):
            raise InputError("the first reset must be of all the copies")
        kept = (c._replace(live=c.live & ~chosen[c.copies]) for c in self._cohorts)
        self._cohorts = [cohort for cohort in kept if cohort.live.any()]
        copies = np.flatnonzero(chosen)
        batch = Batch(self._draw(copies), self._watched)
        # Each objective is a multiple of the running totals, and these are the factors.
        self._units = self.objectives.of(Outcomes.of(np.eye(TOTALS), batch.instances))
        self.ended = self.ended & ~chosen
        self._cohorts.append(
            _Cohort(batch, copies, np.ones(len(copies), bool), np.zeros(len(copies)))
        )

    def _gather(self, parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """Each cohort's rows, in the order of the copies."""
        if len(parts) == 1:
            return parts[0]
        whole = np.empty((self.size, *parts[0].shape[1:]), parts[0].dtype)
        for (_, copies, live, _), part in zip(self._cohorts, parts, strict=True):
            whole[copies[live]] = part[live]
        return whole

    def step(self, actions: NDArray[Any]) -> tuple[Array, NDArray[np.int64]]:
        """Rewards, and the cranes that got the trucks. Copies that have ended get zeros."""
        scores = action_scores(actions, self.size, self.scenario.cranes)
        rewards, chosen, self.ended = [], [], self.ended.copy()
        for batch, copies, live, owed in self._cohorts:
            if is_first := batch.decisions_left == self.scenario.tasks:
                charge(int(live.sum()), self.scenario.tasks, self.stream)
            before = 0 if is_first else batch.totals.copy()  # what accrued earlier counts with it
            going, (seen, _) = batch.decisions_left > 0, batch.shown()
            chosen.append(batch.step(scores[copies]) if going else 0 * copies)
            # Rounding can put a step with no idle time a hair above zero.
            rewards.append(np.minimum((before - batch.totals) @ self._units, 0))
            if going and self._priced.any():
                waste_m = seen[np.arange(len(seen)), chosen[-1], self._watched.index("waste_m")]
                owed += rewards[-1][:, self._priced][:, 0]
                paid = -waste_m / self.scenario.tasks if batch.decisions_left else owed.copy()
                rewards[-1][:, self._priced] = paid[:, None]
                owed -= paid
            if not batch.decisions_left:
                self.ended[copies[live]] = True
        return self._gather(rewards), self._gather(chosen)

    def observe(self) -> tuple[Floats, Mask]:
        values, allowed = zip(*(cohort.batch.shown() for cohort in self._cohorts), strict=True)
        self.mask = self._gather(allowed)
        return self.encoding(self._gather(values)[..., : len(self.features)]), self.mask

    def frames(self) -> tuple[NDArray[np.uint8], ...]:
        drawn = {
            copies[row]: picture(batch.episode(row), self.scenario.map.layout)
            for batch, copies, live, _ in self._cohorts
            for row in np.flatnonzero(live).tolist()
        }
        return tuple(drawn[copy] for copy in sorted(drawn))


class TruckDispatchEnv(gymnasium.Env[Floats, Any]):
    """A step sends the waiting truck to a crane. A masked crane stands for the next allowed one.

    The rewards add up to minus the objectives.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}

    def __init__(self, **options: Any) -> None:
        self._episodes = episodes = _Episodes(1, **options)
        self.observation_space = episodes.observation_space
        self.action_space = episodes.action_space
        self.reward_space, self.render_mode = episodes.reward_space, episodes.render_mode
        self.features, self.objectives = episodes.features, episodes.objectives
        self.reward_dim = len(self.objectives)
        self.scenario, self.encoding = episodes.scenario, episodes.encoding

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed, options=options)
        if seed is not None:
            self._episodes.sources = [_Source(seed, self.np_random)]
        self._episodes.reset(np.ones(1, bool))
        observation, mask = self._episodes.observe()
        return observation[0], {"action_mask": mask[0].astype(np.int8)}

    def step(self, action: int) -> tuple[Floats, Any, bool, bool, Info]:
        if self._episodes.ended[0]:
            raise InputError("no episode is under way: reset the environment")
        rewards, chosen = self._episodes.step(np.asarray(action).reshape(-1))
        observation, mask = self._episodes.observe()
        info = {"action_mask": mask[0].astype(np.int8), "crane": int(chosen[0])}
        return observation[0], rewards[0], bool(self._episodes.ended[0]), False, info

    def action_masks(self) -> Mask:
        """Under the name that sb3-contrib looks for."""
        return np.asarray(self._episodes.mask[0])

    def render(self) -> Any:
        return self._episodes.frames()[0] if self.render_mode else None


class TruckDispatchVectorEnv(VectorEnv[Floats, Any, Any]):
    """Many episodes in one compiled call. The step after a copy's last resets it."""

    metadata: ClassVar[Info] = TruckDispatchEnv.metadata | {  # type: ignore[misc]
        "autoreset_mode": AutoresetMode.NEXT_STEP
    }

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        self._episodes = episodes = _Episodes(num_envs, **options)
        self.num_envs, self.render_mode = num_envs, episodes.render_mode
        self.single_observation_space = episodes.observation_space
        self.single_action_space = episodes.action_space
        self.observation_space = batch_space(episodes.observation_space, num_envs)
        self.action_space = batch_space(episodes.action_space, num_envs)
        self.reward_space, self.features = episodes.reward_space, episodes.features
        self.objectives, self.reward_dim = episodes.objectives, len(episodes.objectives)
        self.scenario, self.encoding = episodes.scenario, episodes.encoding

    def _observe(self, told: Mask) -> tuple[Floats, Info]:
        observation, mask = self._episodes.observe()
        return observation, {"action_mask": mask.astype(np.int8), "_action_mask": told}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """With one seed the copies share its instances; with a list, each has its own seed's."""
        episodes, size = self._episodes, self.num_envs
        chosen = np.array((options or {}).get("reset_mask", np.ones(size, bool)))
        if chosen.shape != (size,) or chosen.dtype != bool or not chosen.any():
            raise InputError(f"reset_mask must be {size} booleans, with at least one true")
        if isinstance(seed, int):
            super().reset(seed=seed)
            sources = dict.fromkeys(range(size), _Source(seed, self.np_random))
        elif seed is None or len(seed) == size:
            seeds = {
                copy: int(s) for copy, s in enumerate([] if seed is None else seed) if s is not None
            }
            sources = {copy: _Source(s, np_random(s)[0]) for copy, s in seeds.items()}
        else:
            raise InputError(f"a list of seeds needs {size}, one for each copy, not {len(seed)}")
        for copy in np.flatnonzero(chosen).tolist():
            episodes.sources[copy] = sources.get(copy, episodes.sources[copy])
        episodes.reset(chosen)
        return self._observe(chosen)

    def step(self, actions: Any) -> tuple[Floats, Any, Any, Any, Info]:
        over = self._episodes.ended
        rewards, chosen = self._episodes.step(np.asarray(actions))
        if over.any():
            self._episodes.reset(over)
        observation, info = self._observe(np.ones(self.num_envs, bool))
        if not over.all():
            info |= {"crane": chosen, "_crane": ~over}
        return observation, rewards, self._episodes.ended, np.zeros(self.num_envs, bool), info

    def action_masks(self) -> Mask:
        return self._episodes.mask

    def render(self) -> Any:
        return self._episodes.frames() if self.render_mode else None
