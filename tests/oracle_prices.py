"""The oracle's prices and comparisons of lists, in NumPy.

Prices are single precision, so sums run in the core's order: else a near tie could tip.
"""

import math

import numpy as np

SLOW = {
    *("pickup_price_m", "dropoff_price_m", "ending", "list_share"),
    *("list_excess", "is_critical", "call_size"),
}


def clip(value, low, high):
    return min(max(value, low), high)


def in_order(values):
    return np.cumsum(values, axis=0)[-1]


def sinkhorn_step(nearness, masses, sums):
    return in_order((masses / (masses.sum() * sums))[:, None] * nearness)


class Market:
    def __init__(self, terminal):
        self.terminal, self.zones, self.known = terminal, terminal.site.zones, {}
        self.renewed_at = self.changes = self.supply_sums = None

    def zone(self, place):
        return int(self.zones.first[place[0]] + place[1] * self.zones.per_m[place[0]])

    def refresh(self):
        terminal = self.terminal
        gap = max(terminal.on_duty // 20, 4)
        if self.changes == terminal.changes and terminal.decisions - self.renewed_at < gap:
            self.describe(terminal.last_crane)
            return
        self.renewed_at, self.changes = terminal.decisions, terminal.changes
        runs = {
            crane: terminal.run_of(crane)
            for crane in terminal.cranes
            if crane.tasks and terminal.calls[crane.tasks[0].call].is_open
        }
        lists, self.longest = [len(run) + len(c.assigned) for c, run in runs.items()], {}
        for run, left in zip(runs.values(), lists, strict=True):
            self.longest[run[0].call] = max(self.longest.get(run[0].call, 0), left)
        self.mean_list = sum(lists) / len(runs)
        self.mean_call = sum(terminal.calls[r[0].call].tasks for r in runs.values()) / len(runs)
        self.price(runs.values())
        for crane in runs:
            self.describe(crane)

    def price(self, runs):
        terminal, (there, back) = self.terminal, self.zones.nearness
        each = math.ceil(min(terminal.on_duty / len(runs), 12))
        coming = [run[: 6 * each] for run in runs]
        dropoffs = [truck.free_at for truck in terminal.trucks[: terminal.on_duty]]
        dropoffs += [task.dropoff for run in coming for task in run[:-each]]
        supply, demand = (
            np.bincount(list(map(self.zone, places)), minlength=len(there)).astype(np.float32)
            for places in (dropoffs, [task.pickup for run in coming for task in run])
        )
        afresh = self.supply_sums is None
        supply_sums = np.ones_like(supply) if afresh else self.supply_sums
        for _ in range(30 if afresh else 1):
            demand_sums = sinkhorn_step(there, supply, supply_sums)
            supply_sums = sinkhorn_step(back, demand, demand_sums)
        prices, means = [], []
        for masses, sums in ((supply, supply_sums), (demand, demand_sums)):
            logs = np.log(sums.astype(float)).astype(np.float32).astype(float)
            own = (-self.zones.smoothing_m * logs).astype(np.float32)
            means.append(float(in_order((masses * own).astype(float)) / float(masses.sum())))
            prices.append((own.astype(float) - means[-1]).astype(np.float32).tolist())
        (self.dropoff_m, self.pickup_m), self.mean_m = prices, sum(means)
        drift = math.exp((means[0] - means[1]) / (2 * self.zones.smoothing_m))
        self.supply_sums = supply_sums * np.float32(drift)

    def describe(self, crane):
        if not crane.tasks:
            return
        task, mean = crane.tasks[0], self.mean_list
        left = len(self.terminal.run_of(crane)) + len(crane.assigned)
        longest, unserved = max(self.longest[task.call], left), self.terminal.calls[task.call].tasks
        pickup_m = self.pickup_m[self.zone(task.pickup)]
        self.known[crane] = {
            "anyway_m": task.pickup_m + pickup_m,
            "pickup_price_m": clip(pickup_m, -1000, 1000),
            "dropoff_price_m": clip(self.dropoff_m[self.zone(task.dropoff)], -1000, 1000),
            "ending": max(1 - mean / 12, 0),
            "list_share": left / longest,
            "list_excess": clip((left - mean) / (3 + 0.15 * mean), -3, 3),
            "is_critical": 1 / (1 + (longest - left) / (2 + 0.03 * longest)),
            "call_size": unserved / (unserved + self.mean_call),
        }

    def anyway_m(self, truck, crane):
        own_m = self.mean_m + self.dropoff_m[self.zone(truck.free_at)] - truck.free_at[1]
        return self.known[crane]["anyway_m"] + own_m
