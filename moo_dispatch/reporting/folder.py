"""The files that the commands leave behind."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.evaluation import Sample, rates_over_time
from moo_dispatch.experiments.store import Run
from moo_dispatch.files import make_writable_folder
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.lookahead import LookAhead
from moo_dispatch.policies.playing import Preference, steps
from moo_dispatch.policies.schedule import Schedule
from moo_dispatch.reporting.episode_plots import plot_gantt, plot_response, plot_terminal
from moo_dispatch.reporting.frames import curves_frame, fronts_frame, summary_frame
from moo_dispatch.reporting.front_plots import plot_anytime, plot_fronts
from moo_dispatch.reporting.style import save_figure
from moo_dispatch.reporting.tables import comparison_table, to_latex, to_markdown
from moo_dispatch.simulator.trace import trace_table


def write_comparison(runs: Sequence[Run], folder: Path) -> str:
    """Write tables and figures, and return the main table as Markdown."""
    summary, fronts, curves = summary_frame(runs), fronts_frame(runs), curves_frame(runs)
    table = comparison_table(summary)
    summary.to_csv(folder / "summary.csv", index=False)
    fronts.to_csv(folder / "fronts.csv", index=False)
    (folder / "pareto.md").write_text(to_markdown(table), encoding="utf-8")
    (folder / "pareto.tex").write_text(to_latex(table), encoding="utf-8")
    fleets = summary["trucks"].unique()

    def draw_fronts(axes: Sequence[Axes]) -> None:
        for trucks, ax in zip(fleets, axes, strict=True):
            plot_fronts(fronts[fronts["trucks"] == trucks], ax)

    def draw_curves(axes: Sequence[Axes]) -> None:
        panels = [(cost, trucks) for trucks in fleets for cost in ("episodes", "seconds")]
        for (cost, trucks), ax in zip(panels, axes, strict=True):
            plot_anytime(curves[curves["trucks"] == trucks], cost, ax)

    save_figure([folder / "pareto.png", folder / "pareto.pdf"], draw_fronts, (1, len(fleets)))
    anytime = [folder / f"anytime.{suffix}" for suffix in ("csv", "png", "pdf")]
    if curves.empty:
        for path in anytime:  # an earlier comparison's curves would pass for this one's
            path.unlink(missing_ok=True)
    else:
        curves.to_csv(anytime[0], index=False)
        save_figure(anytime[1:], draw_curves, (len(fleets), 2))
    return to_markdown(table)


def write_trace(
    policy: Policy | LookAhead, sample: Sample, preference: Preference, folder: Path
) -> None:
    """The sample's first episode, as a table, a Gantt chart and a map."""
    make_writable_folder(folder)
    layout = sample.scenario.map.layout
    *_, batch = steps(policy, sample.draw(range(1)), preference)
    trace, tasks = trace_table(batch, layout), batch.instances.tasks[0]
    trace.to_csv(folder / "trace.csv", index=False)
    gantt_inches = (9, 1.5 + 0.16 * len(layout.cranes))
    save_figure(
        [folder / "gantt.png"], lambda axes: plot_gantt(trace, axes[0]), inches=gantt_inches
    )
    save_figure(
        [folder / "terminal.png"],
        lambda axes: plot_terminal(layout, trace, tasks, axes[0]),
        inches=(12, 4.6),
    )


def write_response(
    policy: Policy | LookAhead, sample: Sample, schedule: Preference, path: Path
) -> None:
    """Plot a schedule's effect, beside that of holding its first preference throughout."""
    if not isinstance(schedule, Schedule) or path.suffix.lower() not in (".png", ".pdf"):
        raise InputError("--plot needs a --schedule, and a file name that ends in .png or .pdf")
    make_writable_folder(path.parent)
    held = schedule.preferences[0]
    rates = {
        "scheduled": rates_over_time(policy, sample, schedule),
        f"held at {held:g}": rates_over_time(policy, sample, held),
    }
    save_figure([path], lambda axes: plot_response(schedule, rates, axes), (3, 1), (6, 2))
