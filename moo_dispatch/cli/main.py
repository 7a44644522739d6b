"""The `moo-dispatch` command."""

import os
import sys
from collections.abc import Callable, Sequence

from cyclopts import App, CycloptsError, Parameter

from moo_dispatch.cli.compare import head_to_head, pareto
from moo_dispatch.cli.episodes import evaluate, trace
from moo_dispatch.cli.fidelity import check_model, fit_model
from moo_dispatch.cli.planning import fit, plan, template
from moo_dispatch.cli.regression import regression
from moo_dispatch.cli.report import report
from moo_dispatch.cli.score import score
from moo_dispatch.cli.studies import figures, ship, study
from moo_dispatch.errors import InputError

app = App(
    name="moo-dispatch",
    help="An open benchmark for multi-objective truck dispatching in container terminals.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
_COMMANDS: list[Callable[..., None]] = [
    pareto,
    evaluate,
    score,
    trace,
    study,
    figures,
    report,
    template,
    plan,
    fit,
    head_to_head,
    regression,
    check_model,
    fit_model,
    ship,
]
for position, command in enumerate(_COMMANDS):
    app.command(command, sort_key=position)


def main(arguments: Sequence[str] | None = None) -> None:
    # Commands share out the cores themselves, and torch's sums would vary with its own threads.
    os.environ["OMP_NUM_THREADS"] = "1"
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (InputError, CycloptsError, OSError) as error:
        print("error:", " ".join(str(error).split()), file=sys.stderr)
        sys.exit(2)


def run_command(name: str) -> None:
    """Run one command with this process's arguments."""
    main([name, *sys.argv[1:]])
