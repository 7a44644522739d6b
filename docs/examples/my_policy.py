"""A policy is a function. It scores every crane, and the lowest score gets the truck."""


def balanced(seen):
    urgency = seen.workload_s - 25 * seen.remaining
    driving = seen.empty_m * (1 + seen.is_discharge)
    return seen.idle_weight * urgency + (1.05 - seen.idle_weight) * driving
