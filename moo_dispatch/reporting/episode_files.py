"""The files that show single episodes."""

from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.evaluation import Sample, rates_over_time
from moo_dispatch.files import claim, remove_output
from moo_dispatch.objectives import describe
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.lookahead import LookAhead
from moo_dispatch.policies.playing import Preference, steps
from moo_dispatch.policies.schedule import Schedule
from moo_dispatch.reporting.episode_plots import plot_gantt, plot_response, plot_terminal
from moo_dispatch.reporting.style import save_figure
from moo_dispatch.reporting.tables import write_spreadsheet
from moo_dispatch.simulator.trace import call_table, trace_table


def write_trace(
    policy: Policy | LookAhead,
    sample: Sample,
    preference: Preference,
    folder: Path,
    inputs: Iterable[Path | str | None] = (),
) -> None:
    """The sample's first episode, as a table, a Gantt chart and a map."""
    layout = sample.scenario.map.layout
    vessels = sample.scenario.call_names if sample.scenario.operations.calls else ()
    optional = {"terminal.png": layout.can_be_drawn, "calls.csv": bool(vessels)}
    claim(folder, ["trace.csv", "gantt.png", *filter(optional.get, optional)], inputs)
    *_, batch = steps(policy, sample.draw(range(1)), preference)
    for name in filterfalse(optional.get, optional):
        remove_output(folder / name)  # it would be another episode's
    trace = trace_table(batch, layout, sample.scenario.work, vessels)
    write_spreadsheet(trace, folder / "trace.csv")
    calls = call_table(batch, vessels) if vessels else None
    if calls is not None:
        write_spreadsheet(calls, folder / "calls.csv")
    gantt_inches = (9, 1.5 + 0.16 * len(layout.cranes))
    save_figure(
        [folder / "gantt.png"], lambda axes: plot_gantt(trace, axes[0], calls), inches=gantt_inches
    )
    if layout.can_be_drawn:
        save_figure(
            [folder / "terminal.png"],
            lambda axes: plot_terminal(layout, trace, batch.instances.tasks[0], axes[0]),
            inches=(12, 4.6),
        )


def write_response(
    policy: Policy | LookAhead, sample: Sample, schedule: Preference, path: Path
) -> None:
    """Plot a schedule's effect, beside that of holding its first preference throughout."""
    if not isinstance(schedule, Schedule) or path.suffix.lower() not in (".png", ".pdf"):
        raise InputError("--plot needs a --schedule, and a file name that ends in .png or .pdf")
    claim(path.parent, [path.name])
    held = schedule.preferences[0]
    rates = {
        "scheduled": rates_over_time(policy, sample, schedule),
        f"held at {describe(held)}": rates_over_time(policy, sample, held),
    }
    save_figure([path], lambda axes: plot_response(schedule, rates, axes), (3, 1), (6, 2))
