"""A policy is a function. It scores every crane, and the lowest score gets the truck."""


def balanced(seen):
    urgency = seen.need_s - 200 * seen.is_load + 0.5 * seen.early_s
    distance_weight = 2.5 * 0.1**seen.idle_weight
    return urgency + distance_weight * (seen.waste_m - 0.15 * seen.pickup_price_m)
