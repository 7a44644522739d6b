"""The `day` problems under gangs, beside what real terminals do.

Busan's hours at berth are percentiles of 5,550 calls at four terminals, from data/fulldataset.xlsx
in the public repository HyeongChank/TeamProject_PCTC.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.policies.playing import steps
from moo_dispatch.policies.rules import RULES
from moo_dispatch.problems.registry import TRACKS
from moo_dispatch.terminal.scenario import Scenario

MOST_EPISODES = 32
BUSAN = Path(__file__).with_name("busan_hours_at_berth.csv")


def _day(scenario: Scenario, episodes: int) -> tuple[dict[str, object], pd.DataFrame]:
    instances = Sample(scenario).draw(range(min(episodes, MOST_EPISODES)))
    *_, batch = steps(RULES["gangs"], instances)
    site, calls, log = instances.site, batch.state.calls, batch.state.log
    lasts = np.unique(site.moves["run_end"]) - 1
    ready_s = calls["ready_s"][:, site.moves["call"][lasts]]
    crane_h = (log["quay_end_s"][:, lasts] - ready_s).sum(axis=1).mean() / 3600
    containers = np.bincount(site.moves["call"], instances.tasks[0]["containers"])
    at_berth_h = (calls["finish_s"] - calls["ready_s"] + site.calls["setup_s"]) / 3600
    rates = {
        "problem": scenario.name,
        "moves_per_crane_h": scenario.tasks / crane_h,
        "containers_per_crane_h": containers.sum() / crane_h,
    }
    stays = {"containers": np.tile(containers, instances.size), "hours": at_berth_h.ravel()}
    return rates, pd.DataFrame(stays)


def day_tables(episodes: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Gross rates by problem, and hours at berth by size of call."""
    rates, stays = zip(*(_day(each.scenario, episodes) for each in TRACKS["day"]), strict=True)
    ours, busan = pd.concat(stays), pd.read_csv(BUSAN)
    bands = list(zip(busan["least_containers"], busan["most_containers"], strict=True))
    hours = {
        "containers": [f"{least}-{most}" for least, most in bands],
        "our_median_h": [ours["hours"][ours["containers"].between(*b)].median() for b in bands],
    }
    theirs = busan[["p10_h", "median_h", "p90_h"]].add_prefix("busan_")
    return pd.DataFrame(rates), pd.DataFrame(hours).join(theirs)
