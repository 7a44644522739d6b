"""The report's replays: which policies get one, and the form in which the page reads it."""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.objectives import stacked
from moo_dispatch.policies.base import CompiledPolicy, Member
from moo_dispatch.policies.playing import DEFAULT_PREFERENCE, steps
from moo_dispatch.policies.portfolio import settle
from moo_dispatch.reporting.replay import Crane, Truck, quay_points, replay
from moo_dispatch.simulator.episodes import Batch, play_logged
from moo_dispatch.simulator.program import Program
from moo_dispatch.terminal.instances import Instances
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.routes import Routes
from moo_dispatch.terminal.scenario import Scenario

REPLAYS_PER_FRONT = 11
MAX_REPLAYED_TASKS = 20_000

Point = dict[str, Any]  # a policy, as the page gets it; `index` is its place in the run


def why_no_replay(run: Run) -> str:
    """Nothing, if only the file's size stands in the way."""
    if not run.job.scenario.map.layout.can_be_drawn:
        return "The scenario file gives no positions for its junctions, so there is no map."
    if run.job.scenario.tasks > MAX_REPLAYED_TASKS:
        return f"Lists of over {MAX_REPLAYED_TASKS:,} tasks are not replayed."
    if not all(point.policy for point in run.points):
        return (
            "This solver has no replays: its policies are Python code, which a report never runs."
        )
    return ""


def terminal(scenario: Scenario) -> dict[str, Any] | None:
    """What all replays share."""
    layout = scenario.map.layout
    if not layout.can_be_drawn:
        return None
    roads: Any = (*layout.stops, *layout.links)
    depot = Routes(layout).point(layout.depot_road, layout.depot_m)
    return {
        "roads": [[*road.start, *road.end] for road in roads],
        "depot": [depot.real, depot.imag],
        "cranes": layout.cranes.names,
        "blocks": layout.blocks.names,
        "vessels": scenario.call_names,
        "doing": {"trucks": list(Truck.__members__), "cranes": list(Crane.__members__)},
    }


def _vessels(
    batch: Batch, layout: Layout, routes: Routes, episode: int
) -> Iterator[dict[str, Any]]:
    site = batch.instances.site
    bays, outs = quay_points(layout, routes, batch.instances.tasks[episode])
    for index in np.unique(site.moves["call"]).tolist():
        call, own = batch.state.calls[episode, index], site.moves["call"] == index
        out = outs[own][0]
        ends = bays[own][np.argsort((bays[own] / out).imag)]
        yield {
            "index": index,
            "ends": [[round(end.real), round(end.imag)] for end in ends[[0, -1]]],
            "out": [round(out.real, 2), round(out.imag, 2)],
            "arrivalS": round(call["arrival_s"]),
            "berthedS": round(call["ready_s"] - site.calls["setup_s"][index]),
            "finishS": round(call["finish_s"]),
        }


def _packed(batch: Batch, run: Run, routes: Routes, episode: int) -> dict[str, Any]:
    """Whole seconds and metres, as differences column by column, which compress well."""
    layout = run.job.scenario.map.layout
    kinds = replay(batch, layout, routes, episode)
    rows = np.vstack([track for tracks in kinds for track in tracks]).round()
    changes = np.diff(rows, axis=0, prepend=0).T.astype("<i4")
    return {
        "rows": base64.b64encode(zlib.compress(changes.tobytes())).decode(),
        "lengths": {kind: list(map(len, tracks)) for kind, tracks in kinds._asdict().items()},
        "cranes": np.unique(batch.instances.tasks[episode]["crane"]).tolist(),
        "vessels": list(_vessels(batch, layout, routes, episode)),
        "outcome": run.minimised.of(batch.outcomes)[episode].tolist(),
    }


def _repeated(programs: Sequence[Program], instance: Instances) -> Batch:
    """The compiled loop decides far faster than `steps`, and a batch then retraces its choices."""
    batch, choices = Batch(instance.take(np.zeros(len(programs), int)), ()), []
    for program in programs:
        log, _ = next(play_logged(program, instance))
        choices.append(instance.tasks[0]["crane"][np.argsort(log["decision"])])
    for chosen in np.transpose(choices):
        batch.step(chosen[:, None] != np.arange(instance.cranes))
    return batch


def _batches(members: Sequence[Member], instance: Instances) -> Iterator[Batch]:
    """Finished episodes, in the members' order."""
    settled = [settle(policy, DEFAULT_PREFERENCE if w is None else w) for policy, w in members]
    programs = [policy.program(w) for policy, w in settled if isinstance(policy, CompiledPolicy)]
    if len(programs) == len(members):
        yield _repeated(programs, instance)
        return
    # One batch for all of a policy's preferences, since a network costs mostly by the call.
    for _, same in groupby(settled, key=lambda member: id(member[0])):
        (policy, *_), weights = zip(*same, strict=True)
        *_, batch = steps(policy, instance.take(np.zeros(len(weights), int)), stacked(weights))
        yield batch


def _replays(run: Run, points: Sequence[Point], store: RunStore) -> Iterator[dict[str, Any]]:
    """The first test instance, under each of those policies."""
    scenario, members = run.job.scenario, store.members(run)
    instance, routes = Sample(scenario).draw(range(1)), Routes(scenario.map.layout)
    for batch in _batches([members[point["index"]] for point in points], instance):
        for episode in range(batch.instances.size):
            yield _packed(batch, run, routes, episode)


def add_replays(fronts: Sequence[tuple[Run, dict[str, Any]]], store: RunStore, room: int) -> None:
    """Give points their replays, until `room` bytes are spent. Fronts come best first.

    Each front's opening point goes first, with both ends of the best front.
    """
    first: list[tuple[Run, list[Point]]] = []
    rest = []
    for run, front in (pair for pair in fronts if not why_no_replay(pair[0])):
        last = len(front["points"]) - 1
        early = {front["opening"], *(() if first else (0, last))}
        spread = set(np.linspace(0, last, REPLAYS_PER_FRONT).round().astype(int).tolist())
        first.append((run, [front["points"][at] for at in sorted(early)]))
        rest.append((run, [front["points"][at] for at in sorted(spread - early)]))
    for run, points in (pair for pair in first + rest if pair[1]):
        for point, packed in zip(points, _replays(run, points, store), strict=True):
            if (room := room - len(json.dumps({"replay": packed}))) < 0:
                return
            point["replay"] = packed
