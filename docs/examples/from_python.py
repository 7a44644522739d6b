"""From a function to a table and a figure, beside the published solvers."""

import moo_dispatch as md


def nearest_hungry(seen):
    return seen.idle_weight * seen.workload_s + (1.1 - seen.idle_weight) * seen.empty_m


fleet = md.scenario("pareto", trucks=100)
ours = md.evaluate(nearest_hungry, fleet, preference=0.8, episodes=16, split="validation")
theirs = md.evaluate("supply-demand", fleet, episodes=16, split="validation")
print((ours - theirs).mean())  # the same instances, so the difference is paired

comparison = md.compare([nearest_hungry], profile="quick", published=True, out="my-results")
print(comparison)
