"""The terminal model in plain SimPy: a second opinion on the compiled core, and its yardstick.

It shares the instances with the core, and nothing else. Like the core, it computes only the
features that a policy reads.
"""

from dataclasses import dataclass, field

import simpy

from moo_dispatch.policies.expression import OPERATORS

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


class Task:
    def __init__(self, plan, noise):
        self.__dict__.update(plan | noise)
        self.pickup = self.pickup_road, self.pickup_m
        self.dropoff = self.dropoff_road, self.dropoff_m
        ends = self.pickup, self.dropoff
        self.yard, self.quay = ends if self.is_load else reversed(ends)


@dataclass
class Block:
    crane: simpy.Resource
    gantry_m: float
    expected_free: float = 0.0
    queue: int = 0
    inbound: int = 0


@dataclass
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


@dataclass
class Truck:
    home: Crane
    free_at: tuple


class Terminal:
    def __init__(self, instances, row, expression, score=None):
        self.env, self.site = simpy.Environment(), instances.site
        self.gaps = self.site.gaps.tolist()
        plans, noises = (
            [dict(zip(table.dtype.names, values, strict=True)) for values in table[row].tolist()]
            for table in (instances.tasks, instances.noise)
        )
        self.tasks = list(map(Task, plans, noises))
        bounds = self.site.first_task.tolist()
        self.cranes = [
            Crane(index, self.tasks[bounds[index] : bounds[index + 1]], self.env.timeout(0))
            for index in range(instances.cranes)
        ]
        self.blocks = [
            Block(simpy.Resource(self.env), at) for at in self.site.block_middle_m.tolist()
        ]
        self.road_queues = [0] * len(self.gaps)
        homes = [crane for crane in self.cranes if crane.tasks]
        depot = self.site.depot_road, self.site.depot_m
        self.trucks = [Truck(homes[i % len(homes)], depot) for i in range(self.site.trucks)]
        self.opening = min(len(self.trucks), len(homes))
        self.score = score or as_function(expression)
        self.readers = [getattr(self, name) for name in expression.features]
        self.decisions, self.idle_total, self.empty_total = 0, 0.0, 0.0

    def run(self):
        for truck in self.trucks:
            self.env.process(self.drive(truck))
        self.env.run()
        return self.idle_total, self.empty_total, self.env.now

    def distance(self, start, end):
        ahead = start[0] == end[0] and end[1] >= start[1]
        return (0.0 if ahead else self.gaps[start[0]][end[0]]) + (end[1] - start[1])

    def choose(self, truck):
        candidates = [crane for crane in self.cranes if crane.tasks]
        if self.decisions < self.opening:
            candidates = [crane for crane in candidates if crane.last_chosen < 0]
        return min(candidates, key=lambda c: self.score(*[read(truck, c) for read in self.readers]))

    def drive(self, truck):
        while self.decisions < len(self.tasks):
            crane = self.choose(truck)
            empty_m, task = self.empty_m(truck, crane), crane.tasks[0]
            task.expected = self.env.now + self.arrival_s(truck, crane)
            task.turn, crane.turn = crane.turn, self.env.event()
            task.served = crane.turn
            crane.assigned.append(crane.tasks.pop(0))
            crane.working += 1
            crane.last_chosen = self.decisions
            self.decisions += 1
            self.empty_total += empty_m
            truck.free_at = task.dropoff
            first, second = (self.visit_yard, self.visit_quay)[:: 1 if task.is_load else -1]
            yield from first(task, empty_m, task.empty_mps)
            yield from second(task, task.loaded_m, task.loaded_mps)
            crane.working -= 1
            yield self.env.timeout(0)  # the next truck in the queue moves up first

    def visit_yard(self, task, metres, speed):
        env, site, block, (road, bay_m) = self.env, self.site, self.blocks[task.block], task.yard
        carry_s, on_road_m = task.loaded_m * site.loaded_s_per_m, min(bay_m, metres)
        block.inbound += 1
        yield env.timeout((metres - on_road_m) / speed)
        yield env.timeout(on_road_m / (max(30 - 2 * self.road_queues[road], 10) * (1 / 3.6)))
        if task.is_load:
            task.expected = env.now + self.backlog(task, 0) + self.fetch_and_carry(task)
        block.inbound -= 1
        block.queue += 1
        self.road_queues[road] += 1
        request = block.crane.request()
        yield request
        gantry_m, block.gantry_m = abs(bay_m - block.gantry_m), bay_m
        block.expected_free = env.now + gantry_m * site.gantry_s_per_m + self.handling(task)
        if task.is_load:
            task.expected = block.expected_free + carry_s
        yield env.timeout(gantry_m / task.yard_gantry_mps + task.yard_s)
        block.expected_free = env.now
        block.queue -= 1
        self.road_queues[road] -= 1
        if task.is_load:
            task.expected = env.now + carry_s
        yield block.crane.release(request)

    def visit_quay(self, task, metres, speed):
        env, crane = self.env, self.cranes[task.crane]
        crane.heading += 1
        yield env.timeout(metres / speed)
        crane.heading -= 1
        crane.queue += 1
        task.expected = env.now
        yield task.turn
        self.idle_total += env.now - crane.idle_since
        crane.busy, crane.expected_free = True, env.now + self.site.quay_cycle_s
        yield env.timeout(task.quay_s)
        crane.busy, crane.idle_since, crane.expected_free = False, env.now, env.now
        crane.queue -= 1
        crane.assigned.pop(0)
        task.served.succeed()

    def handling(self, task):
        return self.site.yard_fetch_s if task.is_load else self.site.yard_store_s

    def backlog(self, task, inbound):
        block, cycle = self.blocks[task.block], self.site.yard_gantry_s + self.handling(task)
        waiting = max(block.queue - 1, 0) + inbound
        return max(block.expected_free - self.env.now, 0.0) + waiting * cycle

    def fetch_and_carry(self, task):
        site = self.site
        return site.yard_gantry_s + site.yard_fetch_s + task.loaded_m * site.loaded_s_per_m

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
        return self.blocks[crane.tasks[0].block].queue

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
            until = max(until, task.expected) + self.site.quay_cycle_s
        return max(until - self.env.now, len(waiting) * self.site.quay_cycle_s)

    def block_backlog_s(self, _, crane):
        return self.backlog(crane.tasks[0], self.blocks[crane.tasks[0].block].inbound)

    def onward_m(self, _, crane):
        pickups = [
            other.tasks[0].pickup for other in self.cranes if other.tasks and other is not crane
        ]
        return min([FAR_M, *(self.distance(crane.tasks[0].dropoff, at) for at in pickups)])

    def rival_m(self, truck, crane):
        others = [other.free_at for other in self.trucks if other is not truck]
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
        bits = (self.tasks[self.decisions].dice + crane.index * 0x9E3779B9) % 2**32
        for _ in range(2):
            bits = ((bits >> 16) ^ bits) * 0x45D9F3B % 2**32
        return ((bits >> 16) ^ bits) / 2**32
