"""The terminal model in plain SimPy: a second opinion on the compiled core, and its yardstick.

It shares the instances with the core, and nothing else. Like the core, it computes only the
features that a policy reads.
"""

import itertools
import math
from dataclasses import dataclass, field
from functools import partial

import simpy

from moo_dispatch.policies.expression import OPERATORS
from tests.oracle_prices import SLOW, Market, clip

FAR_M = 2000.0
_PYTHON = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "div": "div({}, {})",
    "min": "min({}, {})",
    "max": "max({}, {})",
    "if_less": "({2} if {0} < {1} else {3})",
}


def as_function(expression):
    """An expression as a Python function of its features, the way DEAP compiles trees."""
    names = {operator: name for name, operator in OPERATORS.items()}
    body = expression.fold(str, lambda operator, parts: _PYTHON[names[operator]].format(*parts))
    scope = {"div": lambda a, b: a / b if abs(b) > 1e-9 else 1.0}
    return eval(f"lambda {', '.join(expression.features)}: {body}", scope)


def uniform(dice, key):
    bits = (dice + key % 2**30 * 0x9E3779B9) % 2**32
    for _ in range(2):
        bits = ((bits >> 16) ^ bits) * 0x45D9F3B % 2**32
    return ((bits >> 16) ^ bits) / 2**32


def rows(table):
    return [dict(zip(table.dtype.names, values, strict=True)) for values in table.tolist()]


class Task:
    def __init__(self, plan, noise, move):
        self.__dict__.update(plan | noise | move)
        self.pickup = self.pickup_road, self.pickup_m
        self.dropoff = self.dropoff_road, self.dropoff_m
        ends = self.pickup, self.dropoff
        self.yard, self.quay = ends if self.is_load else reversed(ends)


class Call:
    def __init__(self, plan, known, done):
        self.__dict__.update(plan)
        self.arrived = self.ready = 0.0 if known else math.inf
        self.is_open, self.done = known, done


@dataclass
class YardCrane:
    index: int
    crane: simpy.Resource
    blocks: list
    at: tuple
    expected_free: float = 0.0
    queue: int = 0
    inbound: int = 0
    outside_moves: int = 0

    def __post_init__(self):
        self.booked = self.at


@dataclass(eq=False)
class Crane:
    index: int
    tasks: list
    turn: simpy.Event  # happens when the last task dispatched so far has been served
    assigned: list = field(default_factory=list)
    busy: bool = False
    idle_since: float = 0.0
    expected_free: float = 0.0
    working: int = 0
    heading: int = 0
    queue: int = 0
    last_chosen: int = -1


@dataclass(eq=False)
class Truck:
    index: int
    home: Crane
    free_at: tuple
    last: Crane | None = None
    parked: simpy.Event | None = None


class Terminal:
    def __init__(self, instances, row, expression, score=None):
        self.env, self.site = simpy.Environment(), instances.site
        env, site = self.env, self.site
        self.gaps, self.crane_breaks = site.gaps.tolist(), site.crane_breaks.tolist()
        tables = instances.tasks[row], instances.noise[row], site.moves
        self.tasks = list(map(Task, *map(rows, tables), strict=True))
        self.calls = [Call(plan, not site.has_calls, env.event()) for plan in rows(site.calls)]
        bounds, blocks = site.first_task.tolist(), rows(site.served_blocks)
        self.cranes = [
            Crane(index, self.tasks[bounds[index] : bounds[index + 1]], env.timeout(0))
            for index in range(instances.cranes)
        ]
        self.yards = [
            YardCrane(
                index, simpy.Resource(env), blocks[first:][:count], (blocks[first]["road"], start_m)
            )
            for index, (start_m, first, count) in enumerate(site.yard_cranes.tolist())
        ]
        self.road_queues = [0] * len(self.gaps)
        homes = [crane for crane in self.cranes if crane.tasks]
        self.depot = site.depot_road, site.depot_m
        self.trucks = [Truck(i, homes[i % len(homes)], self.depot) for i in range(site.trucks)]
        self.on_duty, self.resting, self.gangs = int(site.shifts[0, 1]), False, None
        self.opening = 0 if site.has_calls else min(self.on_duty, len(homes))
        self.score = score or as_function(expression)
        self.readers = [
            partial(self.slow, name) if name in SLOW else getattr(self, name)
            for name in expression.features
        ]
        self.market = Market(self) if {"waste_m", *SLOW} & set(expression.features) else None
        self.decisions, self.finished, self.changes, self.over = 0, 0, 0, env.event()
        self.idle_total = self.empty_total = self.longest_wait = self.turnaround = self.late = 0.0

    def run(self):
        env, site = self.env, self.site
        for truck in self.trucks:
            env.process(self.drive(truck))
        for index, call in enumerate(self.calls * site.has_calls):
            env.process(self.call_at_port(call, self.tasks[index].late_s))
        env.process(self.change_shifts())
        env.process(self.rest_trucks())
        if site.has_timetable:
            self.wake_trucks()
        if site.outside_gap_s < math.inf:
            env.process(self.gate())
        env.run(self.over)
        return (
            *(self.idle_total, self.empty_total, env.now),
            *(self.turnaround, self.longest_wait, self.late),
        )

    def distance(self, start, end):
        ahead = start[0] == end[0] and end[1] >= start[1]
        return (0.0 if ahead else self.gaps[start[0]][end[0]]) + (end[1] - start[1])

    # The timetable. Of things that happen together, trucks' come first, and waking them last.

    def later(self, when, priority=2):
        event = self.env.event()
        event._ok, event._value = True, None
        self.env.schedule(event, priority, max(when - self.env.now, 0.0))
        return event

    def wake_trucks(self):
        def wake(_):
            for truck in self.trucks:
                if truck.parked:
                    truck.parked.succeed()
                    truck.parked = None

        self.later(self.env.now, priority=3).callbacks.append(wake)

    def call_at_port(self, call, late_s):
        yield self.later(call.planned_s + late_s)
        call.arrived = self.env.now
        if call.follows >= 0:
            yield self.calls[call.follows].done
            yield self.later(self.env.now)
        call.ready = self.env.now + call.setup_s
        yield self.later(call.ready - self.site.opens_before_s)
        call.is_open, self.gangs, self.changes = True, None, self.changes + 1
        self.wake_trucks()

    def change_shifts(self):
        for start, trucks in [(self.later(at), int(n)) for at, n in self.site.shifts[1:].tolist()]:
            yield start
            for truck in self.trucks[self.on_duty : trucks]:
                if truck.parked:
                    truck.free_at, truck.last = self.depot, None
            self.on_duty = trucks
            self.wake_trucks()

    def rest_trucks(self):
        for edge in list(map(self.later, self.site.truck_breaks.ravel().tolist())):
            yield edge
            self.resting = not self.resting
            self.wake_trucks()

    def after_break(self, when):
        return next((end for start, end in self.crane_breaks if start <= when < end), when)

    # Our trucks.

    def open_cranes(self):
        candidates = [crane for crane in self.cranes if crane.tasks]
        if self.decisions < self.opening:
            candidates = [crane for crane in candidates if crane.last_chosen < 0]
        if self.site.is_plain:
            return candidates
        most = self.site.max_trucks_per_crane
        return [c for c in candidates if c.working < most and self.calls[c.tasks[0].call].is_open]

    def choose(self, truck, candidates):
        self.open_count = len(candidates)
        if self.market:
            self.market.refresh()
        return min(candidates, key=lambda c: self.score(*[read(truck, c) for read in self.readers]))

    def drive(self, truck):
        may_start = not self.site.has_timetable
        while self.decisions < len(self.tasks):
            at_work = may_start and truck.index < self.on_duty and not self.resting
            if at_work and (candidates := self.open_cranes()):
                yield from self.carry(truck, self.choose(truck, candidates))
            else:
                truck.parked, may_start = self.env.event(), True
                yield truck.parked

    def carry(self, truck, crane):
        empty_m, task = self.empty_m(truck, crane), crane.tasks[0]
        task.expected = self.env.now + self.arrival_s(truck, crane)
        task.turn, crane.turn = crane.turn, self.env.event()
        task.served = crane.turn
        crane.assigned.append(crane.tasks.pop(0))
        if not crane.tasks or crane.tasks[0].call != task.call:
            self.gangs, self.changes = None, self.changes + 1
        crane.working += 1
        crane.last_chosen = self.decisions
        self.decisions += 1
        self.empty_total += empty_m
        truck.free_at, truck.last = task.dropoff, crane
        self.last_crane = crane
        first, second = (self.visit_yard, self.visit_quay)[:: 1 if task.is_load else -1]
        yield from first(task, empty_m, task.empty_mps)
        yield from second(task, task.loaded_m, task.loaded_mps)
        crane.working -= 1
        self.finished += 1
        if self.finished == len(self.tasks):
            self.over.succeed()
        if truck.index >= self.on_duty:
            self.wake_trucks()
        yield self.env.timeout(0)  # the next truck in the queue moves up first

    def move_gantry(self, yard, to):
        start, yard.at = yard.at, to
        return self.gantry_m(start, to)

    def gantry_m(self, start, to):
        if start[0] == to[0]:
            return abs(to[1] - start[1])
        return min(self.distance(start, to), self.distance(to, start))

    def visit_yard(self, task, metres, speed):
        env, site, yard, (road, bay_m) = self.env, self.site, self.yards[task.yard_crane], task.yard
        carry_s, on_road_m = task.loaded_m * site.loaded_s_per_m, min(bay_m, metres)
        yard.inbound, yard.booked = yard.inbound + 1, task.yard
        yield env.timeout((metres - on_road_m) / speed)
        yield env.timeout(on_road_m / (max(30 - 2 * self.road_queues[road], 10) * (1 / 3.6)))
        if task.is_load:
            task.expected = env.now + self.backlog(task, 0) + self.fetch_and_carry(task)
        yard.inbound -= 1
        yard.queue += 1
        self.road_queues[road] += 1
        request = yard.crane.request()
        yield request
        start, gantry_m = self.after_break(env.now), self.move_gantry(yard, task.yard)
        yard.expected_free = start + gantry_m * site.gantry_s_per_m + self.handling(task)
        yard.expected_free += self.second_lift(task)
        if task.is_load:
            task.expected = yard.expected_free + carry_s
        yield env.timeout(start - env.now + (gantry_m / task.yard_gantry_mps + task.yard_s))
        yard.expected_free = env.now
        yard.queue -= 1
        self.road_queues[road] -= 1
        if task.is_load:
            task.expected = env.now + carry_s
        yield yard.crane.release(request)

    def visit_quay(self, task, metres, speed):
        env, crane, call = self.env, self.cranes[task.crane], self.calls[task.call]
        crane.heading += 1
        yield env.timeout(metres / speed)
        crane.heading -= 1
        crane.queue += 1
        task.expected = env.now
        yield task.turn
        available = max(crane.idle_since + task.stop_s, call.ready)
        stopped = sum(max(min(b, env.now) - max(a, available), 0) for a, b in self.crane_breaks)
        wait, start = (
            max(env.now - available - stopped, 0),
            self.after_break(max(env.now, available)),
        )
        self.idle_total, self.longest_wait = self.idle_total + wait, max(self.longest_wait, wait)
        crane.busy, crane.expected_free = True, start + self.site.quay_cycle_s
        yield env.timeout(start - env.now + task.quay_s)
        crane.busy, crane.idle_since, crane.expected_free = False, env.now, env.now
        crane.queue -= 1
        crane.assigned.pop(0)
        task.served.succeed()
        call.tasks -= 1
        if not call.tasks:
            self.turnaround += env.now - call.arrived
            self.late += max(env.now - call.deadline_s, 0)
            call.done.succeed()

    # Outside trucks. Each has five draws: its gap, yard crane, block, bay and handling time.

    def gate_draw(self, number, kind):
        return uniform(self.tasks[number % len(self.tasks)].gate_dice, 5 * number + kind)

    def gate(self):
        owners = [yard for yard in self.yards for _ in yard.blocks]
        for number in itertools.count():
            yield self.env.timeout(
                -self.site.outside_gap_s * math.log(1 - self.gate_draw(number, 0))
            )
            self.env.process(self.visit(owners[int(self.gate_draw(number, 1) * len(owners))]))

    def visit(self, yard):
        env, site = self.env, self.site
        yard.queue += 1
        request = yard.crane.request()
        yield request
        yard.outside_moves += 1
        number = yard.index + len(self.yards) * yard.outside_moves
        which, where, how_long = (self.gate_draw(number, kind) for kind in (2, 3, 4))
        block, mean_s = yard.blocks[int(which * len(yard.blocks))], site.yard_store_s / 2
        mean_s += site.yard_fetch_s / 2
        gantry_m = self.move_gantry(
            yard, (block["road"], block["first_m"] + block["span_m"] * where)
        )
        there = self.after_break(env.now) + gantry_m * site.gantry_s_per_m
        yard.expected_free = there + mean_s
        yield env.timeout(there - env.now + mean_s * (0.75 - 0.25 * math.log(1 - how_long)))
        yard.expected_free = env.now
        yard.queue -= 1
        yield yard.crane.release(request)

    # Estimates.

    def handling(self, task):
        return self.site.yard_fetch_s if task.is_load else self.site.yard_store_s

    def second_lift(self, task):
        return self.site.yard_store_s * (task.containers - 1)

    def backlog(self, task, inbound):
        yard, cycle = self.yards[task.yard_crane], self.site.yard_gantry_s + self.handling(task)
        waiting = max(yard.queue - 1, 0) + inbound
        return max(yard.expected_free - self.env.now, 0.0) + waiting * cycle

    def fetch_and_carry(self, task):
        site = self.site
        carry_s = task.loaded_m * site.loaded_s_per_m
        return site.yard_gantry_s + site.yard_fetch_s + carry_s + self.second_lift(task)

    def round_trip(self, task):
        site, back_m = self.site, self.distance(task.dropoff, task.pickup)
        yard_s = site.yard_gantry_s + self.handling(task) + self.second_lift(task)
        driving_s = task.loaded_m * site.loaded_s_per_m + back_m * site.empty_s_per_m
        return driving_s + yard_s + site.quay_cycle_s

    def run_of(self, crane):
        return list(itertools.takewhile(lambda t: t.call == crane.tasks[0].call, crane.tasks))

    def gang(self, crane):
        if self.gangs is None:
            runs, self.gangs = {c: self.run_of(c) for c in self.cranes if c.tasks}, {}
            for each, run in runs.items():
                count = min(len(run), 40)
                trips = sum(self.round_trip(run[i * len(run) // count]) for i in range(count))
                longest = max(len(r) for r in runs.values() if r[0].call == run[0].call)
                to_go = self.calls[run[0].call].deadline_s - self.env.now
                work, share = len(run) * self.site.quay_cycle_s * 1.25, len(run) / longest
                pace = work / max(to_go, work) if to_go < math.inf else share
                self.gangs[each] = trips / count / self.site.quay_cycle_s, share, pace
        return self.gangs[crane]

    # The features, each from the waiting truck and a candidate crane.

    def remaining(self, _, crane):
        return len(crane.tasks)

    def crane_distance_m(self, truck, crane):
        return self.distance(truck.free_at, crane.tasks[0].quay)

    def empty_m(self, truck, crane):
        return self.distance(truck.free_at, crane.tasks[0].pickup)

    def next_loaded_m(self, _, crane):
        return crane.tasks[1].loaded_m if len(crane.tasks) > 1 else 0.0

    def working(self, _, crane):
        return crane.working

    def heading(self, _, crane):
        return crane.heading

    def crane_queue(self, _, crane):
        return crane.queue

    def block_queue(self, _, crane):
        return self.yards[crane.tasks[0].yard_crane].queue

    def is_load(self, _, crane):
        return float(crane.tasks[0].is_load)

    def is_discharge(self, _, crane):
        return float(not crane.tasks[0].is_load)

    def supply(self, _, crane):
        window, now = self.site.supply_window_s, self.env.now
        return sum(task.expected - window <= now for task in crane.assigned)

    def demand(self, _, crane):
        left = len(crane.tasks) + len(crane.assigned)
        return min(self.site.supply_window_s / self.site.quay_cycle_s, left)

    def loaded_m(self, _, crane):
        return crane.tasks[0].loaded_m

    def arrival_s(self, truck, crane):
        task, drive_s = crane.tasks[0], self.empty_s(truck, crane)
        if not task.is_load:
            return drive_s
        return max(drive_s, self.block_backlog_s(truck, crane)) + self.fetch_and_carry(task)

    def workload_s(self, _, crane):
        waiting, until = crane.assigned[crane.busy :], crane.expected_free
        for task in waiting:
            if not self.site.is_plain:
                until = max(until + task.stop_s, self.calls[task.call].ready)
            until = max(until, task.expected) + self.site.quay_cycle_s
        return max(until - self.env.now, len(waiting) * self.site.quay_cycle_s)

    def block_backlog_s(self, _, crane):
        return self.backlog(crane.tasks[0], self.yards[crane.tasks[0].yard_crane].inbound)

    def onward_m(self, _, crane):
        pickups = [
            other.tasks[0].pickup for other in self.cranes if other.tasks and other is not crane
        ]
        return min([FAR_M, *(self.distance(crane.tasks[0].dropoff, at) for at in pickups)])

    def rival_m(self, truck, crane):
        others = [other.free_at for other in self.trucks[: self.on_duty] if other is not truck]
        return min([FAR_M, *(self.distance(at, crane.tasks[0].pickup) for at in others)])

    def next_empty_m(self, truck, crane):
        return self.distance(truck.free_at, crane.tasks[1].pickup) if len(crane.tasks) > 1 else 0.0

    def pickup_offset_m(self, _, crane):
        return crane.tasks[0].pickup_m

    def cycle_s(self, *_):
        return self.site.quay_cycle_s

    def empty_s(self, truck, crane):
        return self.empty_m(truck, crane) * self.site.empty_s_per_m

    def is_home(self, truck, crane):
        return float(crane is truck.home)

    def last_chosen(self, _, crane):
        return crane.last_chosen

    def draw(self, _, crane):
        return uniform(self.tasks[self.decisions].dice, crane.index)

    def gang_need(self, _, crane):
        return self.gang(crane)[0]

    def gang_share(self, _, crane):
        return self.gang(crane)[1]

    def gang_pace(self, _, crane):
        return self.gang(crane)[2]

    def need_s(self, truck, crane):
        task, workload_s, now = crane.tasks[0], self.workload_s(truck, crane), self.env.now
        if self.site.is_plain:
            return min(workload_s, 2400)
        free = now + workload_s if crane.assigned else crane.idle_since
        return clip(max(free + task.stop_s, self.calls[task.call].ready) - now, 0, 2400)

    def gantry_s(self, _, crane):
        task = crane.tasks[0]
        return (
            self.gantry_m(self.yards[task.yard_crane].booked, task.yard) * self.site.gantry_s_per_m
        )

    def slack_s(self, *pair):
        sooner_s = (self.site.yard_gantry_s - self.gantry_s(*pair)) * self.is_load(*pair)
        return self.need_s(*pair) - self.arrival_s(*pair) + sooner_s

    def early_s(self, *pair):
        return max(self.slack_s(*pair), 0)

    def starve_s(self, *pair):
        return clip(-self.slack_s(*pair), 0, 600)

    def hunger(self, *pair):
        return 200 / (200 + self.need_s(*pair))

    def drive_m(self, *pair):
        return min(self.empty_m(*pair), 2500)

    def backlog_s(self, *pair):
        return min(self.block_backlog_s(*pair) + self.gantry_s(*pair), 900)

    def is_crowded(self, _, crane):
        return float(crane.working > 5 * self.on_duty // (2 * self.open_count))

    def waste_m(self, truck, crane):
        return clip(self.empty_m(truck, crane) - self.market.anyway_m(truck, crane), -1000, 1500)

    def slow(self, name, _, crane):
        return self.market.known[crane][name]

    def was_last(self, truck, crane):
        return float(crane is truck.last)
