"""A leaderboard: as tables, in words, and as the files in its folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from moo_dispatch.experiments.records import Run
from moo_dispatch.files import write_output
from moo_dispatch.problems.registry import SUITE, SUITE_VERSION, TRACKS
from moo_dispatch.reporting.cells import Number, mean
from moo_dispatch.reporting.ranking import ALL, Standing, pairs, standings
from moo_dispatch.reporting.tables import (
    as_text,
    markdown_text,
    plain_numbers,
    to_latex,
    to_markdown,
    write_spreadsheet,
)
lazy from moo_dispatch.reporting.suite_plots import save_fronts, save_profile

_TABLES = (".csv", ".md", ".tex", "_tracks.csv", "_problems.csv", "_pairs.csv")
_FIGURES = ("_profile.png", "_profile.pdf", "_fronts.png", "_fronts.pdf")
FILES = tuple(f"leaderboard{ending}" for ending in _TABLES + _FIGURES)


def _span(counts: Iterable[int]) -> str:
    least, *_, most = sorted(2 * list(counts))
    return str(least) if least == most else f"{least} to {most}"


def _cost(values: Iterable[float], spec: str) -> Number | str:
    average = float(np.mean(list(values)))
    return "unknown" if np.isnan(average) else Number(average, spec)


@dataclass(frozen=True, repr=False)
class Leaderboard:
    runs: Sequence[Run]

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.runs)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per solver, problem and seed."""
        return pd.concat([each.lines for each in self.standings], ignore_index=True)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row per track and pair of solvers, with the test of their difference."""
        return pairs(self.standings)

    def _shares(self, names: Iterable[str], interval: bool) -> pd.DataFrame:
        cells = [
            {
                name: Number(score.value, ".3f", score.half_width if interval else None)
                for name, score in each.scores.items()
            }
            for each in self.standings
        ]
        table = pd.DataFrame(cells, columns=list(names), dtype=object).dropna(axis=1, how="all")
        return pd.DataFrame({"Solver": [each.name for each in self.standings]}).join(table)

    @cached_property
    def _tracks(self) -> pd.DataFrame:
        about = pd.DataFrame(
            {
                "Trained": "general" if each.is_general else "per problem",
                "Problems": len(each.by_problem),
                "Seeds": _span(map(len, each.by_problem.values())),
                "Instances": _span(run.job.sizes["test_episodes"] for run in each.runs),
                "Seconds": _cost((run.cost[1] for run in each.runs), ",.0f"),
                "µs a decision": mean((run.decision_us or np.nan for run in each.runs), ",.0f"),
            }
            for each in self.standings
        )
        return self._shares([*TRACKS, ALL], interval=True).join(about)

    @property
    def table(self) -> pd.DataFrame:
        """A row per solver, best first, as text."""
        return as_text(self._tracks)

    @property
    def problems(self) -> pd.DataFrame:
        """The same, with a column per problem."""
        return as_text(self._shares(SUITE, interval=False))

    @property
    def verdicts(self) -> list[str]:
        """For each track, the leader and its strongest rival."""
        return [
            f"On {track}, {name} leads {rival} by {Number(lead, '.3f', interval)}, which is "
            f"{'' if is_significant else 'not '}significant."
            if lead
            else f"On {track}, {name} and {rival} are level."
            for track, name, rival, lead, interval, *_, is_significant in (
                self.pairs[self.pairs["track"] != ALL].drop_duplicates("track").to_numpy()
            )
        ]

    @property
    def footnote(self) -> str:
        return (
            f"Mean shares of the best-known fronts' hypervolume, on version {SUITE_VERSION} of the "
            "suite. A track's score needs all its problems. Intervals are 95%, from a bootstrap "
            "over test instances and training seeds; with one seed they leave out the noise of "
            "training. Seconds are one training's, on one core; a general solver trains just once."
        )

    def __repr__(self) -> str:
        verdicts = "".join(f"- {markdown_text(each)}\n" for each in self.verdicts)
        parts = to_markdown(self.table), verdicts, to_markdown(self.problems), f"{self.footnote}\n"
        return "\n".join(filter(None, parts))

    def write(self, folder: Path) -> None:
        scores, markdown, latex, tracks, problems, tests, *images = (folder / n for n in FILES)
        write_spreadsheet(self.scores, scores)
        write_output(markdown, repr(self))
        write_output(latex, to_latex(self.table, f"The leaderboard. {self.footnote}"))
        write_spreadsheet(plain_numbers(self._tracks), tracks)
        write_spreadsheet(plain_numbers(self._shares(SUITE, interval=True)), problems)
        write_spreadsheet(self.pairs.round(6), tests)
        save_profile(self.standings, images[:2])
        save_fronts(self.standings, images[2:])
