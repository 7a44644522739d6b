"""A fit in words and as JSON."""

from itertools import islice
from typing import Any

from moo_dispatch.errors import printable
from moo_dispatch.planning.fitting import ESTIMATES, Fit
from moo_dispatch.reading.written_times import clock_time

ROWS_SHOWN = 30


def as_record(fit: Fit) -> dict[str, Any]:
    log = fit.log
    return {
        "moves": fit.scenario.tasks,
        "trucks": fit.scenario.trucks,
        "layout": fit.scenario.layout_origin,
        "equipment": fit.equipment,
        "not_estimated": [key for key in ESTIMATES if key not in fit.equipment],
        "set_aside": [{"row": row, "reason": reason} for row, reason in log.set_aside.items()],
        "breaks": [
            {
                "start": clock_time(start_s) if log.is_timed_by_clock else f"{start_s:.0f} s",
                "minutes": round((end_s - start_s) / 60),
            }
            for start_s, end_s in log.breaks.tolist()
        ],
        "replay": fit.gaps.to_dict("index"),
    }


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        spread = f"sd {value['sd_s']:.1f}" if "sd_s" in value else "its spread isn't in the log"
        return f"{value['mean_s']:.1f} s, {spread}"
    return "{:.1f} to {:.1f}".format(*value) if isinstance(value, list) else str(value)


def as_text(fit: Fit) -> str:
    record = as_record(fit)
    values = {name: record[name] for name in ("moves", "trucks", "layout")} | fit.equipment
    lines = [f"{name:<21} {_shown(value)}" for name, value in values.items()]
    if kept := record["not_estimated"]:
        lines.append(f"\nThe log can't tell these, so they stay as they were: {', '.join(kept)}.")
    if fit.assumptions:
        lines.append(fit.assumptions)
    if breaks := record["breaks"]:
        spells = (f"{each['minutes']} min from {each['start']}" for each in breaks[:ROWS_SHOWN])
        lines.append(f"\nBreaks, left out of the fit: {'; '.join(spells)}.")
    if aside := fit.log.set_aside:
        more = f" (the first {ROWS_SHOWN}; --json has all)" if len(aside) > ROWS_SHOWN else ""
        lines.append(f"\nRows set aside: {len(aside):,}{more}")
        lines += (f"  row {row}: {printable(aside[row])}" for row in islice(aside, ROWS_SHOWN))
    lines.append("\nThe logged work, replayed with fresh times:")
    return "\n".join([*lines, fit.gaps.to_string(float_format="{:z.1f}".format)])
