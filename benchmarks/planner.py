"""Whether `plan` keeps its promise: python -m benchmarks.planner

It plans generated days, then plays each recommendation on episodes that the plan never saw.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from moo_dispatch.planning.fleets import Request, plan_fleet, read_brief
from moo_dispatch.planning.trials import CONFIDENCE, Days
from moo_dispatch.reading.written_times import clock_time
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.workers.local import available_cores

DAYS, FRESH_EPISODES = 10, 400
TERMINAL = """format_version = 1
[grid]
berths = {berths}
berth_m = 350
columns = {columns}
yard_roads = 4
[day]
setup_min = 45
late_chance = 0.3
late_mean_min = 20
hatch_cover_s = 180
breakdown_every_h = 60
outside_trucks_per_h = {outside}
shifts = [{{ start = "06:00" }}, {{ start = "14:00" }}, {{ start = "22:00" }}]
breaks = [{{ start = "10:00", minutes = 30 }}, {{ start = "18:00", minutes = 30 }}]
"""


def write_day(folder: Path, moves: int, vessels: int, seed: int) -> tuple[Path, Path]:
    """A berth for each vessel. Arrivals are spread so that most work is due within 24 hours."""
    rng, rows, columns = np.random.default_rng(seed), [], 2 * vessels
    for vessel, size in enumerate(rng.multinomial(moves, rng.dirichlet([6] * vessels))):
        lengths = rng.multinomial(size, rng.dirichlet([25] * int(np.clip(size // 130, 1, 4))))
        stay_h = 2.5 + lengths.max() / rng.uniform(17, 21)
        arrival_h = 6 + (vessel > 0) * rng.uniform(0, max(24 - stay_h, 2))
        times = [clock_time(3600 * round(hours, 1)) for hours in (arrival_h, arrival_h + stay_h)]
        behind = [2 * (road * columns + 2 * vessel) + n for road in range(4) for n in (1, 2, 3, 4)]
        for crane, length in enumerate(lengths):
            blocks = rng.choice(behind, 6, replace=False)
            for task in range(length):
                is_load, bay = task % 60 >= 30, 1 + 6 * crane + task // 60 % 6
                place = f"QC{4 * vessel + crane + 1}", rng.choice(blocks[int(is_load) :: 2])
                twin = "Y" if rng.random() < 0.1 else ""
                rows.append((f"Ship {vessel + 1}", *place, "DL"[is_load], bay, *times, twin))
    headings = ["Vessel", "Crane", "Block", "Type", "Vessel Bay", "ETA", "ETD", "Twin"]
    terminal, work = folder / "terminal.toml", folder / "day.csv"
    pd.DataFrame(rows, columns=headings).to_csv(work, index=False)
    terminal.write_text(TERMINAL.format(berths=vessels, columns=columns, outside=8 * vessels))
    return terminal, work


def check_day(folder: Path, seed: int) -> dict[str, object]:
    moves, vessels, workers = 600 + 200 * seed, 2 + seed % 4, available_cores()
    started = time.process_time()
    plan = plan_fleet(
        read_brief(*write_day(folder, moves, vessels, seed)), Request(workers=workers)
    )
    seconds = time.process_time() - started
    fresh = Days(plan.days.scenario, Stream.TEST, 1, workers)
    fleet = plan.shifts.staff(fresh.scenario, plan.chosen.roster)
    share = plan.goals.met_share(fresh.play(plan.chosen.way, fleet, FRESH_EPISODES))
    test = binomtest(round(share * FRESH_EPISODES), FRESH_EPISODES, CONFIDENCE, "less")
    return {
        "Moves": moves,
        "Vessels": vessels,
        "Out of reach": int(plan.goals.missed.sum()),
        "Dispatching": str(plan.chosen.way),
        "Trucks": " ".join(map(str, plan.chosen.roster)),
        "Truck-hours": plan.chosen.truck_hours,
        "Gangs": plan.gangs.truck_hours if plan.gangs else np.inf,
        "In time (%)": round(100 * share, 1),
        "Kept": test.pvalue > 0.05 / DAYS,
        "Processor s": round(seconds, 1),
    }


def main() -> None:
    with TemporaryDirectory() as folder:
        table = pd.DataFrame(check_day(Path(folder), seed) for seed in range(DAYS))
    saved = 1 - table["Truck-hours"].sum() / table["Gangs"].sum()
    print(table.to_markdown(index=False))
    print(f"\nIn time on {table['In time (%)'].mean():.1f}% of days; {saved:.1%} saved on gangs.")
    sys.exit(not (table["Kept"].all() and (table["Truck-hours"] <= table["Gangs"]).all()))


if __name__ == "__main__":
    main()
