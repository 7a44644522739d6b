"""The suite's scores. A solver's depend on its own runs and the frozen fronts alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from zlib import crc32

import numpy as np
import pandas as pd

from moo_dispatch.experiments.best_known import best_known
from moo_dispatch.experiments.records import Run
from moo_dispatch.metrics.bootstrap import DRAWS, Estimate
from moo_dispatch.metrics.significance import LEVEL, holm
from moo_dispatch.problems.registry import SUITE, TRACK_OF, TRACKS, label_of

ALL = "all"  # stands for the mean of the tracks
PAIR_COLUMNS = ["track", "solver", "rival", "difference", "ci95", "p_value"]


@dataclass(frozen=True)
class Standing:
    """One solver on the suite."""

    name: str
    runs: Sequence[Run]

    @property
    def is_general(self) -> bool:
        return all(run.is_general for run in self.runs)

    @cached_property
    def by_problem(self) -> dict[str, list[Run]]:
        placed = [(label_of(r.job.scenario), r) for r in sorted(self.runs, key=lambda r: r.seed)]
        every = {label: [run for where, run in placed if where == label] for label in SUITE}
        return {label: runs for label, runs in every.items() if runs}

    @cached_property
    def lines(self) -> pd.DataFrame:
        """Of leaderboard.csv."""
        return pd.DataFrame(self._lines())

    def _lines(self) -> Iterator[dict[str, object]]:
        for label, runs in self.by_problem.items():
            known = best_known()[label]
            for run in runs:
                front = known.points(run.objectives)
                yield {
                    "solver": self.name,
                    "track": TRACK_OF[label],
                    "problem": label,
                    "seed": run.seed,
                    "share": round(known.shares([front])[0], 6),
                    "igd_plus": round(known.igd_plus(front), 6),
                    "seconds": round(run.cost[1], 2),
                }

    def _on(self, label: str) -> Estimate:
        known, runs = best_known()[label], self.by_problem[label]
        draws = [known.shares(known.resampled(run.objectives, DRAWS)) for run in runs]
        # A general solver's seed is one policy on every problem, so it is picked for all at once.
        stream = runs[0].solver + ("" if self.is_general else label)
        shares = self.lines["share"][self.lines["problem"] == label].to_numpy()
        rng = np.random.default_rng(crc32(stream.encode()))
        return Estimate.over_seeds(shares, np.array(draws), rng)

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        """On its problems, on each track that it has whole, and on all three."""
        scores = {label: self._on(label) for label in self.by_problem}
        groups = {track: [p for p in SUITE if TRACK_OF[p] == track] for track in TRACKS}
        for name, parts in (groups | {ALL: list(TRACKS)}).items():
            if all(part in scores for part in parts):
                scores[name] = Estimate.mean([scores[part] for part in parts], self.is_general)
        return scores


def standings(runs: Sequence[Run]) -> list[Standing]:
    """Best first, among those with the most problems."""

    def merit(each: Standing) -> tuple[int, float, str]:
        means = each.lines.groupby(["track", "problem"])["share"].mean().groupby("track").mean()
        return -len(each.by_problem), -means.mean(), each.name

    names = dict.fromkeys(run.label for run in runs)
    return sorted((Standing(n, [r for r in runs if r.label == n]) for n in names), key=merit)


def pairs(ranked: Sequence[Standing]) -> pd.DataFrame:
    """Each solver's lead over each lower one, by track. A track's first line is its leader's."""
    lines = []
    for track in (*TRACKS, ALL):
        scored = [(each.name, each.scores[track]) for each in ranked if track in each.scores]
        scored.sort(key=lambda pair: -pair[1].value)
        for (name, own), (rival, theirs) in combinations(scored, 2):
            lead = own.less(theirs)
            lines.append((track, name, rival, lead.value, lead.half_width, lead.p_value))
    table = pd.DataFrame(lines, columns=PAIR_COLUMNS)
    table["p_holm"] = table.groupby("track")["p_value"].transform(holm)
    return table.assign(significant=table["p_holm"] <= LEVEL)


def profile(standing: Standing) -> tuple[list[float], list[float]]:
    """Steps, from its highest share to 0: the part of its problems that reach at least each."""
    lines = standing.lines.sort_values("share", ascending=False)
    weights = 1 / lines.groupby("problem")["seed"].transform("size") / len(standing.by_problem)
    return [lines["share"].max(), *lines["share"], 0.0], [0.0, *weights.cumsum().round(6), 1.0]
