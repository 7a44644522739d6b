"""Plots of what happens inside episodes, and of the terminal where it happens."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from moo_dispatch.objectives import OBJECTIVES, time_weight
from moo_dispatch.policies.schedule import Schedule
from moo_dispatch.reporting.replay import Cargo, at_time, crane_positions, replay
from moo_dispatch.reporting.style import COLOURS, plot_text
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.routes import Routes

_KINDS = {"LOAD": COLOURS[0], "DISCHARGE": COLOURS[2], "idle": COLOURS[1]}


def plot_gantt(trace: pd.DataFrame, ax: Axes, calls: pd.DataFrame | None = None) -> None:
    """Each quay crane's moves, and the pauses between them while it has a vessel to work."""
    for row, (_, moves) in enumerate(trace.groupby("crane", sort=False)):
        start, end = moves[["quay_start_s", "quay_end_s"]].to_numpy().T / 60
        lane, colours = (row - 0.4, 0.8), moves["type"].map(_KINDS).tolist()
        spans = np.array([[0, end[-1]]])
        if calls is not None:
            last_s = moves.groupby("vessel")["quay_end_s"].max()
            ready_s = calls.set_index("vessel")["ready_s"][last_s.index]
            spans = np.column_stack([ready_s, last_s - ready_s]) / 60
        ax.broken_barh(spans.tolist(), lane, facecolors=_KINDS["idle"], linewidth=0)
        bars = list(zip(start, end - start, strict=True))
        ax.broken_barh(bars, lane, facecolors=colours, linewidth=0.3 * (len(bars) < 100))
    cranes = trace["crane"].unique()
    ax.set_yticks(range(len(cranes)), list(map(plot_text, cranes)), fontsize="x-small")
    ax.set(xlabel="Time (min)", xlim=(0, None), ylim=(len(cranes) - 0.5, -0.5))
    ax.grid(visible=False, axis="y")
    handles = [Patch(color=colour, label=kind.lower()) for kind, colour in _KINDS.items()]
    if calls is not None:
        handles[-1].set_label("idle, or on a break")
    ax.legend(handles=handles, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)


def plot_terminal(layout: Layout, trace: pd.DataFrame, tasks: NDArray[np.void], ax: Axes) -> None:
    """A layout whose junctions are (x, y) pairs, with its blocks coloured by what they hold."""
    ends = np.array([(road.start, road.end) for road in layout.stops], float)
    heading = (ends[:, 1] - ends[:, 0]) / [[road.length_m] for road in layout.stops]
    links = np.array([(road.start, road.end) for road in layout.links], float)
    ax.add_collection(LineCollection(list(links), colors="0.8", linewidths=2.5, label="other road"))
    ax.quiver(
        *ends[:, 0].T, *(ends[:, 1] - ends[:, 0]).T,
        angles="xy", scale_units="xy", scale=1, width=0.001, headwidth=7, color="0.3", zorder=2,
    )  # fmt: skip

    blocks, uses = layout.blocks, trace.groupby("block")["type"].unique()
    for index, name in enumerate(blocks.names):
        road, kinds = blocks.road[index], uses.get(name, [])
        offsets = blocks.offset_m(np.array([index]), np.array([1, blocks.bays[index]]))
        x, y = (ends[road, 0] + heading[road] * offsets[:, None]).T
        colour = _KINDS[kinds[0]] if len(kinds) == 1 else COLOURS[4] if len(kinds) else "0.9"
        side = 1 if index % 2 else -1
        ax.fill_between(x, y + 7 * side, y + 27 * side, color=colour, linewidth=0)

    firsts = tasks[np.unique(tasks["crane"], return_index=True)[1]]
    cranes = crane_positions(Routes(layout), tasks)
    colours = np.where(firsts["is_load"], _KINDS["LOAD"], _KINDS["DISCHARGE"])
    ax.scatter(cranes.real, cranes.imag, c=colours, marker="v", s=40)
    ax.scatter(*ends[layout.depot_road, 0], color="black", marker="s", label="depot", zorder=3)
    ax.scatter([], [], color="0.4", marker="v", label="quay crane")
    keys = {
        "load": _KINDS["LOAD"],
        "discharge": _KINDS["DISCHARGE"],
        "both": COLOURS[4],
        "unused": "0.9",
    }
    handles = [Patch(color=colour, label=label) for label, colour in keys.items()]
    handles += ax.get_legend_handles_labels()[0]  # type: ignore[arg-type]
    ax.legend(handles=handles, ncols=7, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    ax.set(aspect="equal", xlabel="Along the quay (m)", ylabel="Inland (m)")
    ax.grid(visible=False)


def picture(batch: Batch, layout: Layout) -> NDArray[np.uint8]:
    """The batch's first episode as it stands, as RGB pixels."""
    now_s = batch.totals[0, 2]
    trucks, cranes, blocks = (at_time(t, now_s) for t in replay(batch, layout, Routes(layout)))
    canvas = FigureCanvasAgg(Figure((10, 3.2), dpi=100))
    ax = canvas.figure.add_axes((0, 0, 1, 0.88))
    roads = np.array([(road.start, road.end) for road in (*layout.stops, *layout.links)], float)
    ax.add_collection(LineCollection(list(roads), colors="0.85", zorder=0))
    layers = [
        ("block", blocks, "s", "0.9", "none"),
        ("crane working", cranes[cranes[:, 2] > 0], "^", COLOURS[2], "none"),
        ("crane idle", cranes[cranes[:, 2] < 0], "^", COLOURS[3], "none"),
        ("truck empty", trucks[trucks[:, 2] == Cargo.EMPTY], ".", "white", COLOURS[0]),
        ("truck loaded", trucks[trucks[:, 2] == Cargo.LOADED], ".", COLOURS[0], COLOURS[0]),
    ]
    for label, rows, marker, face, edge in layers:
        ax.scatter(rows[:, 0], rows[:, 1], 70, face, marker=marker, edgecolors=edge, label=label)
    ax.set_axis_off()
    canvas.figure.legend(ncols=len(layers), loc="upper right", frameon=False)
    canvas.figure.text(0.01, 0.92, f"{now_s / 60:.1f} min")
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3]  # type: ignore[no-untyped-call]


def plot_response(
    schedule: Schedule, rates: dict[str, NDArray[np.float64]], axes: Sequence[Axes]
) -> None:
    """The preference over time, and under it the two objectives' rates for each labelled run."""
    for label, run in rates.items():
        minutes, idle_share, empty_m = run.T
        sns.lineplot(x=minutes, y=100 * idle_share, label=label, ax=axes[1])
        sns.lineplot(x=minutes, y=empty_m, ax=axes[2])
    end = max(run[-1, 0] for run in rates.values())
    times = [*(minute for minute in schedule.minutes if minute < end), end]
    axes[0].step(times, time_weight(schedule(times)), where="post")
    axes[0].set(ylabel="Weight of time", ylim=(-0.05, 1.05))
    axes[1].set(ylabel="Cranes idle (%)")
    axes[2].set(ylabel=OBJECTIVES["empty"].heading, xlabel="Time (min)")
    for ax in axes:
        ax.set_xlim(0, end)
