"""Who is best, by how much and at what cost, in words that claim no more than was tested."""

import math
from collections.abc import Sequence
from statistics import fmean

from moo_dispatch.experiments.records import Run
from moo_dispatch.metrics.significance import behind_best
from moo_dispatch.reporting.results import paired_gain

Seeds = Sequence[Run]  # one solver's runs, with one fleet


def _volume(runs: Seeds) -> float:
    return fmean(run.hypervolume for run in runs)


def ranked(runs: Sequence[Run]) -> list[Seeds]:
    """One fleet's solvers, best first."""
    labels = dict.fromkeys(run.label for run in runs)
    in_order = sorted(runs, key=lambda run: run.seed)
    solvers = ([run for run in in_order if run.label == label] for label in labels)
    return sorted(solvers, key=_volume, reverse=True)


def _names(solvers: Sequence[Seeds]) -> str:
    *others, last = (runs[0].label for runs in solvers)
    if len(others) > 3:
        return f"{others[0]} and {len(others)} others"
    return f"{', '.join(others)} and {last}" if others else last


def _one_seed(best: Run, second: Run) -> str:
    """The instances' noise can be measured even where training's can't."""
    untested = "One training seed can't show whether the order would hold with another."
    if best.objectives.shape[1] != second.objectives.shape[1]:
        return f". {untested}"
    ends = paired_gain(best.objectives, second.objectives, best.box).between
    if ends is None:
        return f". {untested}"
    low, high = -ends[1], -ends[0]
    doubt = "" if low > 0 else ", so the two can't be told apart"
    return f" (95% interval over test instances: {low:z.1f} to {high:z.1f}%){doubt}. {untested}"


def verdict(solvers: Sequence[Seeds]) -> str:
    """Of solvers as `ranked` gives them."""
    best, *rivals = solvers
    name, volume = best[0].label, _volume(best)
    if not volume:
        return "no solver can be ranked: every policy is too poor to have any hypervolume."
    if not rivals:
        return f"{name} is the only solver, with a hypervolume of {volume:.4f}."
    if level := [runs for runs in rivals if _volume(runs) == volume]:
        return f"{_names([best, *level])} tie for the highest hypervolume, {volume:.4f}."
    if not _volume(rivals[0]):
        return f"only {name} has any hypervolume, {volume:.4f}: no other gets into the fixed box."
    gap = 100 * (1 - _volume(rivals[0]) / volume)
    behind = f"{rivals[0][0].label} is {f'{gap:.1f}' if gap >= 0.05 else 'under 0.1'}% behind"
    _, *marks = behind_best([[run.hypervolume for run in runs] for runs in solvers])
    if all(marks):
        return (
            f"{name} is best: its hypervolume is {volume:.4f}, and {behind}. "
            "Its lead over every other solver is significant."
        )
    lead = f"{name} has the highest hypervolume, {volume:.4f}, and {behind}"
    if len(best) == len(rivals[0]) == 1:
        return lead + _one_seed(best[0], rivals[0][0])
    close, untested = (
        [runs for runs, mark in zip(rivals, marks, strict=True) if mark is kind]
        for kind in (False, None)
    )
    doubts = [f"is not significant over {_names(close)}"] if close else []
    if untested:
        doubts.append(f"is untested over {_names(untested)}, which takes several seeds of each")
    return f"{lead}. Its lead {', and '.join(doubts)}."


def _cost(runs: Seeds) -> str:
    episodes, seconds = map(fmean, zip(*(run.cost for run in runs), strict=True))
    if math.isnan(episodes + seconds):
        return f"{runs[0].label}'s cost is not fully known"
    if not episodes:
        return f"{runs[0].label} needs no training"
    time = f"{seconds:,.0f} core-seconds" if seconds >= 2 else "under 2 core-seconds"
    return f"{runs[0].label} trained on {episodes:,.0f} episodes in {time}"


def reach_and_cost(solvers: Sequence[Seeds]) -> str:
    """What the first two solvers get, in the objectives' own units, and what they took."""
    leaders, objectives = solvers[:2], solvers[0][0].minimised.each
    lines = []
    for runs in leaders:
        least = ", ".join(
            f"{each.label.lower()} {fmean(r.front[:, at].min() for r in runs):,.1f} {each.unit}"
            for at, each in enumerate(objectives)
        )
        each_alone = "; its best for each objective alone is" if objectives[1:] else "; it reaches"
        lines.append(f"{_cost(runs)}{each_alone} {least}.")
    return "\n".join(lines)
