"""A plan's three pictures: the cost curve, the day by vessel, and the terminal."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MultipleLocator, PercentFormatter

from moo_dispatch.planning.figures import Record
from moo_dispatch.planning.fleets import FleetPlan
from moo_dispatch.planning.trials import CONFIDENCE, GANGS
from moo_dispatch.reading.written_times import clock_time
from moo_dispatch.reporting.style import COLOURS, plot_text
from moo_dispatch.terminal.layout import Layout, Places

_KINDS = {"DISCHARGE": COLOURS[2], "LOAD": COLOURS[0]}
_BLOCK_M = 24  # as drawn
MOST_LABELS = 150


def plot_curves(plan: FleetPlan, record: Record, axes: Sequence[Axes]) -> None:
    """With every shift scaled alike, from the recommendation and from the best gangs."""
    sweep, prices = pd.DataFrame(record["sweep"][: len(plan.sweep)]), plan.brief.prices
    second = ("turnaround_min", "Mean turnaround (min)")
    if prices:
        second = ("cost_total", plot_text(f"Cost of the day {prices.currency}".strip()))
    for ax, (measure, heading) in zip(
        axes, [("in_time_share", "Days with every vessel in time"), second], strict=True
    ):
        for way in dict.fromkeys(each.way for each in plan.sweep):
            rows = sweep[[each.way == way for each in plan.sweep]]
            colour, label = "0.35" if way == GANGS else COLOURS[0], str(way)
            ax.plot(rows["truck_hours"], rows[measure], ".-", color=colour, label=label)
        chosen = record["plan"]["truck_hours"], record["plan"][measure]
        ax.plot(*chosen, "o", color=COLOURS[3], markersize=9, label="this plan")
        ax.set(xlabel="Truck-hours", ylabel=heading)
    axes[0].axhline(CONFIDENCE, color="0.6", linestyle="--", linewidth=1, label="the aim")
    axes[0].set_ylim(-0.04, 1.04)
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    axes[0].legend(fontsize="small", loc="lower right")
    axes[1].yaxis.set_major_formatter("{x:,.0f}")


def gantt_rows(schedule: pd.DataFrame) -> float:
    return len(schedule.groupby(["vessel", "crane"])) + 1.3 * schedule["vessel"].nunique()


def _clock_axis(ax: Axes, start_s: float | None, end_h: float) -> None:
    """Hours from the first day's midnight, or with no clock, from the start."""
    step_h = next((h for h in (0.25, 0.5, 1, 2, 4, 8, 12, 24, 48) if end_h / h <= 12), 168)
    ax.xaxis.set_major_locator(MultipleLocator(step_h))
    if start_s is None:
        ax.xaxis.set_major_formatter(FuncFormatter(lambda hours, _: f"{60 * hours:.0f}"))
        ax.set_xlabel("Minutes from the start")
    else:
        ax.xaxis.set_major_formatter(FuncFormatter(lambda hours, _: clock_time(3600 * hours)))


def plot_vessels(plan: FleetPlan, record: Record, schedule: pd.DataFrame, ax: Axes) -> None:
    """A band for each vessel from its arrival until it is done, with a lane for each crane."""
    zero_h, row, labels = (plan.brief.start_s or 0) / 3600, 0.0, {}
    dues_min = [vessel["deadline_min"] or 0 for vessel in record["vessels"]]
    done_h = schedule["quay_end_s"].max() / 3600
    end_h = 1.03 * max(done_h, min(max(dues_min) / 60, 1.5 * done_h))
    for vessel, due_min in zip(record["vessels"], dues_min, strict=True):
        own, top = schedule[schedule["vessel"] == vessel["name"]], row + 0.8
        for crane, moves in own.groupby("crane", sort=False):
            row += 1
            labels[row + 0.3] = plot_text(crane)
            start_h, end = moves[["quay_start_s", "quay_end_s"]].to_numpy().T / 3600
            bars = list(zip(zero_h + start_h, end - start_h, strict=True))
            colours = moves["type"].map(_KINDS).tolist()
            ax.broken_barh(bars, (row - 0.08, 0.76), facecolors=colours, linewidth=0, zorder=3)
        from_h, until_h = vessel["arrival_min"] / 60, own["quay_end_s"].max() / 3600
        span_h = zero_h + np.array([from_h, until_h])
        ax.fill_between(span_h, top, row + 0.8, color="0.88", linewidth=0, zorder=2)
        name, align = plot_text(vessel["name"]), "right" if from_h > 0.85 * end_h else "left"
        ax.text(span_h[int(align == "right")], top - 0.1, name, weight="bold", ha=align)
        if due_min:
            ax.vlines(zero_h + due_min / 60, top - 0.3, row + 1, COLOURS[3], linewidth=2, zorder=4)
        row += 1.3
    ax.set_yticks(list(labels), list(labels.values()), fontsize="small")
    ax.set(xlim=(zero_h - 0.005 * end_h, zero_h + end_h), ylim=(row, -0.3))
    ax.grid(visible=False, axis="y")
    _clock_axis(ax, plan.brief.start_s, end_h)
    keys = {kind.lower(): colour for kind, colour in _KINDS.items()} | {"no move": "0.88"}
    handles: list[Patch | Line2D] = [Patch(color=colour, label=key) for key, colour in keys.items()]
    handles += [Line2D([], [], color=COLOURS[3], linewidth=2, label="deadline")] * any(dues_min)
    ax.legend(handles=handles, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)


def _point(layout: Layout, places: Places, index: int, bay: float) -> complex:
    road = layout.stops[places.road[index]]
    start, end = np.array([road.start, road.end], float) @ [1, 1j]
    along_m = places.first_bay_m[index] + places.bay_m[index] * (bay - 1)
    return complex(start + (end - start) * along_m / road.length_m)


def _draw_blocks(layout: Layout, moves: pd.Series[int], ax: Axes) -> None:
    """The blocks of a road stand on its two sides by turns."""
    blocks, turns = layout.blocks, pd.Series(layout.blocks.road).groupby(layout.blocks.road)
    sides, sharing = turns.cumcount() % 2 * 2 - 1, turns.transform("size") > 1
    for index, name in enumerate(blocks.names):
        first, last = (_point(layout, blocks, index, b) for b in (0.5, blocks.bays[index] + 0.5))
        across = 1j * (last - first) / abs(last - first) * _BLOCK_M / 2
        aside, count = 1.25 * across * sides[index] * sharing[index], moves.get(name, 0)
        corners = aside + np.array([first - across, last - across, last + across, first + across])
        shade = 0.15 + 0.55 * count / moves.max()
        colour = tuple(1 - shade * (1 - np.array(to_rgb(COLOURS[1])))) if count else "0.92"
        ax.fill(corners.real, corners.imag, color=colour, linewidth=0, zorder=2)
        if len(blocks) <= MOST_LABELS or count > moves.quantile(1 - MOST_LABELS / len(blocks)):
            middle = corners.mean()
            label = plot_text(f"{name} ({count:,})" if count else name)
            ax.text(middle.real, middle.imag, label, ha="center", va="center", fontsize="x-small")


def map_bounds(layout: Layout, schedule: pd.DataFrame) -> tuple[complex, complex]:
    """Opposite corners, around the blocks and the working cranes: a grid may be far larger."""
    quay = layout.cranes.road[np.isin(layout.cranes.names, schedule["crane"].unique())]
    used = [layout.stops[road] for road in (*quay, *layout.blocks.road)]
    ends = np.array([(road.start, road.end) for road in used], float).reshape(-1, 2)
    return complex(*ends.min(axis=0) - 40), complex(*ends.max(axis=0) + 40)


def _draw_cranes(layout: Layout, schedule: pd.DataFrame, width_m: float, ax: Axes) -> int:
    """Each stands where it works its first vessel. Gives the lines that their names take."""
    lines: list[list[complex]] = []
    for name, moves in schedule.groupby("crane", sort=False):
        first = moves[moves["vessel"] == moves["vessel"].iloc[0]]
        index = layout.cranes.names.index(str(name))
        at = _point(layout, layout.cranes, index, first["vessel_bay"].median())
        room_m = width_m / 110 * (len(str(name)) + 1)
        free = (n for n, line in enumerate(lines) if all(abs(at - p) > room_m for p in line))
        if (line := next(free, len(lines))) == len(lines):
            lines.append([])
        lines[line].append(at)
        ax.plot(at.real, at.imag, "^", color=COLOURS[0], markersize=8, zorder=3)
        below, label = (0, -14 - 9 * line), plot_text(name)
        ax.annotate(
            label, (at.real, at.imag), below, textcoords="offset points", ha="center", size=7
        )
    return len(lines)


def plot_map(layout: Layout, schedule: pd.DataFrame, ax: Axes) -> None:
    roads = np.array([(road.start, road.end) for road in (*layout.stops, *layout.links)], float)
    ax.add_collection(LineCollection(list(roads), colors="0.85", linewidths=1, zorder=1))
    _draw_blocks(layout, schedule["block"].value_counts(), ax)
    low, high = map_bounds(layout, schedule)
    width_m = max((high - low).real, (high - low).imag * 1.5)
    lines = _draw_cranes(layout, schedule, width_m, ax)
    x, y = roads[layout.depot_road, 0]
    margin_m, handles = width_m / 5, list[Patch | Line2D]()
    handles.append(Line2D([], [], color=COLOURS[0], marker="^", ls="", label="quay crane"))
    handles.append(Patch(color=COLOURS[1], alpha=0.5, label="block (its tasks)"))
    if low.real <= x <= high.real and low.imag <= y <= high.imag + margin_m:
        handles += ax.plot(x, y, "s", color="black", label="depot")
        high = complex(high.real, max(high.imag, y + 20))
    ax.legend(handles=handles, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    ax.set(xlim=(low.real, high.real), ylim=(low.imag - 0.016 * lines * width_m, high.imag))
    ax.set(aspect="equal", xlabel="Along the quay (m)", ylabel="Inland (m)")
    ax.grid(visible=False)
