"""Small terminals for tests: one to work through by hand, and random ones."""

import numpy as np
from hypothesis import strategies as st

from moo_dispatch.policies.expression import OPERATORS, Expression
from moo_dispatch.policies.playing import steps
from moo_dispatch.policies.scorer import Scorer
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.features import FEATURE_SETS, FEATURES
from moo_dispatch.simulator.trace import trace_table
from moo_dispatch.terminal.instances import Instances, describe_site, locate_tasks
from moo_dispatch.terminal.layout import Layout, Place, Places
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.noise import NOISE, draw_noise
from moo_dispatch.terminal.operations import Break, Call, Operations, Shift
from moo_dispatch.terminal.roads import Road
from moo_dispatch.terminal.work_lists import WorkLists

EQUIPMENT = SCENARIOS["pareto"].equipment
SMALL = SCENARIOS["pareto"].resized(trucks=14, cranes=4, tasks=48)

# A one-way ring of 1,000 m: the depot's road (200 m), the quay (300 m), a yard road (500 m).
# From the depot, the two cranes are 300 m and 400 m on; both blocks' first bay is 750 m on.
RING = Layout(
    stops=[Road("depot", "west", 200), Road("west", "east", 300), Road("east", "depot", 500)],
    links=[],
    cranes=Places([Place("QC1", 1, 100, 10, 5), Place("QC2", 1, 200, 10, 5)]),
    vessels=[0, 0],
    blocks=Places([Place("A", 2, 250, 10, 1), Place("B", 2, 250, 10, 1)]),
    depot_road=0,
)


def ring_instance(trucks, *lists, day=Operations(), calls=None, vessel_bays=None, twins=None):
    """Each crane's list holds (type, block) or (type, block, bay).

    Trucks do 10 m/s, gantries 1 m/s; quay moves take 100 s and yard moves 50 s.
    """
    tasks = [(*task, 1)[:3] for crane in lists for task in crane]
    kinds, blocks, bays = zip(*tasks, strict=True)
    crane = np.repeat(range(len(lists)), list(map(len, lists)))
    work = WorkLists(
        first_task=np.cumsum([0, *map(len, lists), *[0] * (2 - len(lists))]),
        is_load=np.array([kinds]) == "LOAD",
        block=np.array([["AB".index(block) for block in blocks]]),
        vessel_bay=np.array([vessel_bays or [1] * len(tasks)]),
        block_bay=np.array([bays]),
        call=np.array(calls or [0] * len(tasks)),
        stand=crane,
        is_twin=twins and np.array(twins),
    )
    noise = np.array([[(10, 10, 100, 1, 50, 0, 0, 0, 0)] * len(tasks)], NOISE)
    site = describe_site(RING, work, trucks, EQUIPMENT, 0.0, 600.0, day)
    return Instances(site, locate_tasks(RING, work, day), noise)


def play_in_order(instances, cranes=None):
    """Dispatch to the given cranes in turn, or always to the first allowed."""
    batch = Batch(instances, ())
    for crane in cranes or [0] * batch.decisions_left:
        batch.step([np.arange(instances.cranes) != crane])
    return trace_table(batch, RING), batch.outcomes


def play_traced(policy, layout, instances):
    *_, batch = steps(policy, instances)
    return trace_table(batch, layout), batch.outcomes


def random_day(rng, trucks, calls, blocks):
    """Each mechanic is on more often than not."""

    def maybe(**setting):
        return setting if rng.random() < 0.7 else {}

    def minutes(most):
        return float(rng.integers(most))

    arrivals = sorted(minutes(90) for _ in range(calls))
    berths = [rng.choice(["A", "B", None]) for _ in arrivals]
    breaks = [Break(minutes(80), 1 + minutes(20), *rng.random(2) < 0.8) for _ in range(3)]
    fleets = [*rng.permutation([trucks, rng.integers(trucks + 1)]), 1 + rng.integers(trucks)]
    served = np.array_split(rng.permutation(blocks), 1 + rng.integers(blocks))
    return Operations(
        calls=[
            Call(str(index), at, minutes(30), at + 1 + minutes(60), berths[index])
            for index, at in enumerate(arrivals)
        ],
        **maybe(late_chance=0.5),
        **maybe(opens_before_min=minutes(20)),
        **maybe(max_trucks_per_crane=1 + rng.integers(4)),
        **maybe(breaks=breaks),
        **maybe(hatch_cover_s=90),
        **maybe(breakdown_every_h=0.2),
        **maybe(yard_cranes=[each.tolist() for each in served]),
        **maybe(outside_trucks_per_h=2),
        **maybe(shifts=[Shift(25 * turn, fleet) for turn, fleet in enumerate(fleets)]),
    )


def random_terminal(seed, trucks, day=False):
    """Any road graph, lists of any length including none, and a type per task."""
    rng = np.random.default_rng(seed)
    junctions, cranes, blocks = rng.integers(2, 7), rng.integers(1, 6), rng.integers(1, 5)
    ring = [(j, (j + 1) % junctions) for j in range(junctions)]
    stops = [Road(a, b, rng.uniform(120, 600)) for a, b in ring]
    links = [Road(a, b, rng.uniform(20, 900)) for a, b in rng.integers(junctions, size=(4, 2))]

    def places(prefix, count):
        roads = rng.integers(junctions, size=count)
        return Places(
            [Place(f"{prefix}{i}", r, rng.uniform(1, 50), 7, 9) for i, r in enumerate(roads)]
        )

    layout = Layout(stops, links, places("QC", cranes), [0] * cranes, places("Y", blocks), 0)
    lengths = rng.integers(0, 9, cranes)
    lengths[rng.integers(cranes)] += 1
    shape = (1, lengths.sum())
    crane = np.repeat(range(cranes), lengths)
    call = np.concatenate([np.sort(rng.integers(4, size=length)) for length in lengths])
    call = np.unique(call, return_inverse=True)[1]
    work = WorkLists(
        np.cumsum([0, *lengths]),
        rng.random(shape) < 0.5,
        rng.integers(blocks, size=shape),
        *rng.integers(1, 10, (2, *shape)),
        call,
        crane,
        rng.random(len(call)) < 0.3 * day,
    )
    has_calls = rng.random() < 0.8
    day = random_day(rng, trucks, (call.max() + 1) * has_calls, blocks) if day else Operations()
    tasks = locate_tasks(layout, work, day)
    site = describe_site(layout, work, trucks, EQUIPMENT, 0.5, 300.0, day)
    return layout, Instances(site, tasks, draw_noise(tasks, EQUIPMENT, 0.5, True, [rng], day))


def random_expression(seed, nodes, features=FEATURES):
    """A random tree of `nodes` tokens, or of a few more."""
    rng, tokens, open_slots = np.random.default_rng(seed), [], 1
    while open_slots:
        if len(tokens) + open_slots < nodes and (open_slots == 1 or rng.random() < 0.55):
            tokens.append(str(rng.choice(list(OPERATORS))))
            open_slots += OPERATORS[tokens[-1]].arity - 1
        else:
            constant = rng.random() < 0.2
            tokens.append(round(rng.uniform(-3, 3), 2) if constant else str(rng.choice(features)))
            open_slots -= 1
    return Expression(tokens)


def random_scorer(seed):
    rng, features = np.random.default_rng(seed), FEATURE_SETS["extended"][::-1]
    knots = rng.normal(size=(3, 6, len(features)))
    spread = np.array([300.0 if name.endswith(("_m", "_s")) else 3.0 for name in features])
    return Scorer(features, spread * rng.random(len(features)), spread, knots)


seeds = st.integers(0, 10**6)
terminals = st.builds(random_terminal, seeds, st.integers(1, 6) | st.integers(1, 60))
days = st.builds(random_terminal, seeds, st.integers(1, 6) | st.integers(1, 60), st.just(True))
policies = st.builds(random_expression, seeds, st.integers(1, 20))
