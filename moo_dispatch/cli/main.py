"""The `moo-dispatch` command."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence

from cyclopts import App, CycloptsError, Group, Parameter

from moo_dispatch.cli.compare import pareto
from moo_dispatch.cli.episodes import evaluate, trace
from moo_dispatch.cli.fidelity import check_model, fit_model
from moo_dispatch.cli.planning import fit, plan, template
from moo_dispatch.cli.publishing import figures, ship
from moo_dispatch.cli.regression import regression
from moo_dispatch.cli.report import report
from moo_dispatch.cli.score import score
from moo_dispatch.cli.studies import head_to_head, study
from moo_dispatch.cli.suite import leaderboard, suite
from moo_dispatch.errors import InputError, printable

app = App(
    name="moo-dispatch",
    help="An open benchmark for multi-objective truck dispatching in container terminals.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "For researchers": [
        pareto,
        suite,
        leaderboard,
        evaluate,
        score,
        trace,
        study,
        head_to_head,
        report,
    ],
    "For planners": [template, plan, fit],
    "For maintainers": [ship, figures, regression, check_model, fit_model],
}
for heading, commands in _COMMANDS.items():
    group = Group.create_ordered(heading)
    for position, command in enumerate(commands):
        app.command(command, group=group, sort_key=position)
app["--help"].group = app["--version"].group = Group.create_ordered("Options")


def _skip_last_collection() -> None:
    """Collecting at exit takes a third of a second, but torch's compiler warns if it is skipped."""
    if "torch" not in sys.modules:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> None:
    # Commands share out the cores themselves, and torch's sums would vary with its own threads.
    os.environ["OMP_NUM_THREADS"] = "1"
    atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be beyond the console's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (InputError, CycloptsError, OSError) as error:
        print("error:", printable(" ".join(str(error).split())), file=sys.stderr)
        sys.exit(2)


def run_command(name: str) -> None:
    """Run one command with this process's arguments."""
    main([name, *sys.argv[1:]])
