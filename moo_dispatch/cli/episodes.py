"""The commands that play one policy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter
from cyclopts.validators import Number

from moo_dispatch.cli.options import (
    AsJson,
    Count,
    Device,
    ObjectivesOption,
    Seed,
    Workers,
    note,
    print_json,
    progress_bars,
)
from moo_dispatch.cli.terminals import Where
from moo_dispatch.errors import InputError, printable
lazy from moo_dispatch.experiments import evaluation
lazy from moo_dispatch.experiments.evaluation import Played, Sample, with_lookahead
lazy from moo_dispatch.experiments.hindsight import offline_sample
lazy from moo_dispatch.experiments.naming import find_policy, origin
lazy from moo_dispatch.learning.devices import check_device, on_device
lazy from moo_dispatch.metrics.intervals import half_width
lazy from moo_dispatch.policies.expression import Expression
lazy from moo_dispatch.policies.portfolio import settle
lazy from moo_dispatch.policies.schedule import Schedule
lazy from moo_dispatch.problems.registry import problem_of
lazy from moo_dispatch.reporting.episode_files import write_response, write_trace
lazy from moo_dispatch.terminal.model import MODEL_VERSION
lazy from moo_dispatch.terminal.seeds import SPLITS
lazy from moo_dispatch.workers.local import available_cores

PolicyName = Annotated[
    str,
    Parameter(
        help="A shipped policy, named after its solver (pamoo-es, gp-nsga2, ppo, ...); a saved "
        "policy's file; your own, as module:object; "
        "or a rule: random, dedicated, round-robin, shortest-queue, "
        "most-remaining, shortest-distance, most-urgent, supply-demand, gangs or longest-first."
    ),
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Setup(Where):
    """
    Parameters
    ----------
    trucks
        Fleet size, in place of the scenario's.
    cranes
        Quay cranes, in place of the scenario's.
    tasks
        Tasks in all, in place of the scenario's.
    preference
        A weight for each objective, such as 0.5,0.2,0.3; or for two, the first one's, from 0 to 1.
        They are equal by default. It is for a conditioned policy or look-ahead.
    schedule
        A preference that changes during the episode, as MINUTE:WEIGHT pairs: 0:0.1,20:0.9.
    lookahead
        Before each decision, play the best candidates forward over up to this many futures.
    seed
        Picks the set of instances. Seed 0's test instances are those that pareto scores on.
    split
        Use validation instances while tuning, and keep the test instances for the end.
    """

    trucks: int | None = None
    cranes: int | None = None
    tasks: int | None = None
    objectives: ObjectivesOption = None
    preference: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    schedule: str | None = None
    lookahead: int | None = None
    seed: Seed = 0
    split: Literal["test", "validation"] = "test"

    def resolve(self, name: str, episodes: int) -> Played:
        if self.preference is not None and self.schedule is not None:
            raise InputError("give --preference or --schedule, not both")
        scenario = self.find().resized(self.trucks, self.cranes, self.tasks)
        objectives = problem_of(scenario, self.objectives).objectives
        fixed = objectives.preference(self.preference)
        asked = fixed if self.schedule is None else Schedule.parse(self.schedule, objectives)
        found = find_policy(name)
        if not (heeded := found.conditioned or self.lookahead is not None) and (
            self.preference or self.schedule
        ):
            note(f"{name} is not conditioned on a preference, so it acts the same at any")
        policy, preference = settle(found, asked)
        weights = objectives.weights(fixed).round(12).tolist()
        settings = {
            "policy": name,
            "trained_on": origin(name),
            "decides": f"with look-ahead ({self.lookahead})" if self.lookahead else "reactively",
            **({"formula": str(policy)} if isinstance(policy, Expression) else {}),
            "objectives": list(objectives),
            "preference": None if self.schedule else weights if weights[2:] else weights[0],
            "uses_preference": heeded,
            "schedule": self.schedule,
            "scenario": scenario.name,
            **({"layout": scenario.layout_origin} if scenario.terminal else {}),
            "model_version": MODEL_VERSION,
            "trucks": scenario.trucks,
            "cranes": scenario.working_cranes if scenario.work else scenario.cranes,
            "tasks": scenario.tasks,
            "split": self.split,
            "seed": self.seed,
            "episodes": episodes,
        }
        sample = Sample(scenario, episodes, self.seed, SPLITS[self.split])
        if self.lookahead is not None:
            looking = with_lookahead(policy, scenario, self.lookahead)
            return Played(looking, sample, preference, settings)
        return Played(policy, sample, preference, settings)


def evaluate(
    policy: PolicyName,
    /,
    *,
    setup: Setup = Setup(),
    episodes: Count = 128,
    plot: Path | None = None,
    bounds: bool = False,
    offline: Annotated[int | None, Parameter(validator=Number(gte=1, lte=10**9))] = None,
    workers: Workers = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Give a policy's mean idle time, empty distance, turnaround and more, with 95% intervals.

    Parameters
    ----------
    episodes
        How many instances to play.
    plot
        A PNG or PDF file, for a plot of how both objectives respond to --schedule.
    bounds
        Also give the mean lower bounds, which no policy can pass.
    offline
        Also give the idle time of a search that knows the future, and tries this many swaps from
        each of three of the policy's episodes on every instance. 10,000 take a few seconds each.
    """
    check_device(device)
    player, sample, preference, heading = setup.resolve(policy, episodes)
    on_device(player, device)
    workers = workers or available_cores()
    if plot:
        write_response(player, sample, preference, plot)
    least = evaluation.bounds(sample)._asdict() if bounds else {}
    results = {}
    if offline:
        found = offline_sample(player, sample, preference, offline, workers)
        results["idle_total_s_knowing_the_future"] = found
    with progress_bars() as progress:
        bar = progress.add_task("episodes", total=episodes)
        outcomes = evaluation.evaluate(
            player, sample, preference, workers, lambda n: progress.advance(bar, n)
        )

    results = outcomes._asdict() | results
    if as_json:
        for name, values in results.items():
            heading |= {name: float(values.mean()), f"{name}_ci95": half_width(values)}
        print_json(heading | {f"{name}_bound": float(low.mean()) for name, low in least.items()})
        return
    for name, value in heading.items():
        if value is not None:
            shown = ",".join(map(str, value)) if isinstance(value, list) else value
            print(f"{name:<17} {printable(shown)}")
    for name, values in results.items():
        interval = f" ± {half_width(values):.2f}" if episodes > 1 else ""
        bound = f"  (lower bound {least[name].mean():.2f})" if name in least else ""
        print(f"{name:<17} {values.mean():.2f}{interval}{bound}")


def trace(
    policy: PolicyName, /, *, setup: Setup = Setup(), out: Path = Path("results/local/trace")
) -> None:
    """Play one episode: write every task's times, a Gantt chart and a drawing of the terminal.

    Parameters
    ----------
    out
        Folder for trace.csv, gantt.png, terminal.png and, where vessels arrive, calls.csv.
    """
    player, sample, preference, _ = setup.resolve(policy, episodes=1)
    write_trace(player, sample, preference, out, inputs=(setup.scenario, setup.work_list))
    note(f"{policy}'s trace.csv and its drawings are in {out}")
