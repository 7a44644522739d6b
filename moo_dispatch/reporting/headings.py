"""What the columns of the report's tables mean."""

from moo_dispatch.objectives import OBJECTIVES
from moo_dispatch.reporting.ranking import ALL

MEANINGS = {
    "Solver": "The method. It gives a front: several policies, each with its own trade-off.",
    "Seeds": "How many times it was trained. The other columns are means over those.",
    "Features": "The set of facts about the terminal that its policies may read.",
    "HV": "Hypervolume: the share of a fixed box of outcomes that the front matches or beats. "
    "Higher is better.",
    "Gap (%)": "How far its hypervolume is below the highest.",
    "HV min-max": "Hypervolume in the smallest box around these fronts, so it changes with the "
    "other solvers. Higher is better.",
    "Sparsity x1e4": "The mean squared gap between neighbours on the front, times 10,000. Lower "
    "means finer choices.",
    "Points": "Its policies that none of its others beats in every objective.",
    "Outside box": "Its policies that lie outside the fixed box.",
    "Utility": "The score of its best policy for a weighting of the objectives, averaged over "
    "weightings. Higher is better.",
    "IGD+": "How far it is from the best points of all these fronts together. Lower is better.",
    "Episodes": "Episodes simulated in training, with those of any run that it builds on.",
    "Seconds": "That training's processor time, summed over cores.",
} | {
    each.heading: "Its mean on the test instances. Lower is better." for each in OBJECTIVES.values()
}

_SHARE = "Its share of the best-known fronts' hypervolume on"
LEADERBOARD_MEANINGS = {
    "Solver": MEANINGS["Solver"],
    "thesis": f"{_SHARE} one-hour lists. Higher is better.",
    "shift": f"{_SHARE} eight-hour lists.",
    "day": f"{_SHARE} days of vessel calls.",
    ALL: "The mean of the three tracks.",
    "Trained": "On each problem anew, or general: one policy for all, trained on none of them.",
    "Problems": "How many of the twelve it was run on.",
    "Seeds": "How many times it was trained on each.",
    "Instances": "The test instances behind each result.",
    "Seconds": "The processor time of one training.",
    "µs a decision": "Microseconds to choose a crane, with the simulator's own work.",
}
