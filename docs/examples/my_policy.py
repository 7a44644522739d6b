"""A policy is a function. It scores every crane, and the lowest score gets the truck."""


def balanced(seen):
    urgency = seen.need_s - 120 * seen.is_load - 0.5 * seen.backlog_s * seen.is_load
    driving = seen.waste_m + 0.1 * seen.drive_m
    return (0.3 + seen.idle_weight) * urgency + (1.2 - seen.idle_weight) * driving
