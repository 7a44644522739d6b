"""Real commands, real signals and a real Dask cluster on loopback, all started by the tests."""

import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import pandas as pd
import psutil
import pytest
from distributed import Client

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.runner import run_jobs
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.solvers.base import BaseSolver
from moo_dispatch.sources import fingerprint
from moo_dispatch.workers import cluster, time_slices
from moo_dispatch.workers.scheduling import Resources
from tests.running import job_for
from tests.test_docs import examples

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and process groups")
COMMAND = "pareto --profile quick --budget 5000 --solvers pamoo-es-calibrated --repeats 2"


@contextmanager
def running(*arguments, **options):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    command = [sys.executable, "-m", *map(str, arguments)]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options
    with subprocess.Popen(command, text=True, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def pareto(out, *more):
    return running("moo_dispatch", *COMMAND.split(), "--out", out, *more)


def finished(process):
    messages = process.communicate(timeout=240)[1]
    assert process.returncode == 0, messages
    return messages


def results(out):
    summary = pd.read_csv(out / "summary.csv").drop(columns="seconds")
    return summary.to_csv(), (out / "fronts.csv").read_text()


def wait_for(found):
    deadline = time.monotonic() + 120
    while not found():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def left_alone(tmp_path_factory):
    out = tmp_path_factory.mktemp("alone")
    with pareto(out) as process:
        finished(process)
    return results(out)


def test_twenty_kills_at_random_moments_lose_nothing(left_alone, tmp_path):
    rng, stored = random.Random(0), set()
    kills = [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGKILL), (os.kill, signal.SIGKILL)]
    for _ in range(20):
        with pareto(tmp_path) as process:
            time.sleep(rng.uniform(0, 5))
            kill, kind = rng.choice(kills)
            kill(process.pid, kind)
            process.communicate(timeout=60)  # the pipe closes only when the workers have gone too
        assert stored <= (stored := set(RunStore(tmp_path / "runs").keys()))
    with pareto(tmp_path) as process:
        finished(process)
    assert results(tmp_path) == left_alone


def test_two_commands_share_a_folder_while_a_worker_of_one_is_killed(left_alone, tmp_path):
    with pareto(tmp_path, "--workers", 1) as first, pareto(tmp_path, "--workers", 1) as second:
        wait_for(lambda: any(tmp_path.glob("runs/*.checkpoint")))
        for child in psutil.Process(first.pid).children():
            if "popen_loky" in " ".join(child.cmdline()):
                child.kill()
        assert "its worker died" in finished(first)
        finished(second)
    assert results(tmp_path) == left_alone
    assert not any(tmp_path.glob("runs/*.checkpoint"))


def test_a_dask_worker_killed_or_paused_mid_run_changes_nothing(left_alone, tmp_path):
    def pause(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = 1e-9  # so its monitor finds it short

    quiet, contact = {"stderr": subprocess.DEVNULL, "cwd": tmp_path}, tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", contact]
    with ExitStack() as stack:
        stack.enter_context(running("dask", "scheduler", "--port", 0, *shared, **quiet))
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        workers = [stack.enter_context(running("dask", "worker", *shared, **quiet)) for _ in "ab"]
        # The path is relative, so a worker that used it would write beside the scheduler's file.
        out, address = tmp_path / "client" / "out", json.loads(contact.read_text())["address"]
        out.mkdir(parents=True)
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        arguments = (*COMMAND.split(), "--out", "out", "--scheduler", address)
        with running("moo_dispatch", *arguments, cwd=out.parent) as process:
            wait_for(lambda: len(list(out.glob("runs/*.checkpoint"))) == 2)
            groups = client.run(os.getpgrp)
            os.killpg(workers[0].pid, signal.SIGKILL)
            (other,) = (worker for worker, group in groups.items() if group == workers[1].pid)
            client.run(pause, workers=[other])
            stack.enter_context(running("dask", "worker", *shared, **quiet))
            assert finished(process).count("its worker died") == 2
    assert results(out) == left_alone
    assert not (tmp_path / "out").exists()


SBATCH = """#!/bin/bash
setsid bash "$1" >/dev/null 2>&1 </dev/null &
echo $! | tee -a jobs
"""


def test_the_slurm_recipe_replaces_a_job_that_expires(left_alone, tmp_path):
    pytest.importorskip("dask_jobqueue")
    (recipe,) = examples("running.md", "python")
    command = f"command = {[sys.executable, '-m', 'moo_dispatch', *COMMAND.split(), '--out', '.']}"
    recipe = re.sub("command = .*", command, recipe.replace("_jobs=64", "_jobs=1"))
    (tmp_path / "recipe.py").write_text(recipe)
    for name, script in (("sbatch", SBATCH), ("scancel", '#!/bin/bash\nkill -- -"$1" || true')):
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    environment = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS": str(loopback),
        "DASK_JOBQUEUE__SLURM__WORKER_EXTRA_ARGS": str(["--dashboard-address", "127.0.0.1:0"]),
        "DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT": "1s",
    }
    with running("recipe", cwd=tmp_path, env=environment) as process:
        wait_for(lambda: any(tmp_path.glob("runs/*.checkpoint")))
        os.killpg(int((tmp_path / "jobs").read_text()), signal.SIGKILL)
        assert "its worker died" in finished(process)
    assert results(tmp_path) == left_alone


def test_a_module_that_a_worker_lacks_is_named():
    call_from_elsewhere = b"cnot_on_this_worker\nbalanced\n."
    with pytest.raises(InputError, match="workers can't import not_on_this_worker"):
        cluster._open_and_call(call_from_elsewhere)


def test_an_absent_scheduler_gets_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_WITHIN_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        code, _, message = cli(*COMMAND.split(), "--out", tmp_path, "--scheduler", address)
    assert (code, message.count("\n")) == (2, 1), message
    assert f"no Dask scheduler answers at {address}" in message


def test_a_worker_with_other_code_refuses_the_task():
    with pytest.raises(InputError, match=r"a worker's numpy is .* and here it is 0\.1"):
        time_slices.begin("task", lambda: iter([]), fingerprint() | {"numpy": "0.1"})


@dataclass(frozen=True)
class Fatal(BaseSolver):
    version = 1

    def solve(self, *_):
        os._exit(1)


def test_a_solver_that_kills_its_workers_is_given_up_and_the_others_finish(tmp_path):
    bad, good = job_for("rule-sweep", solver=Fatal()), job_for("pamoo-es")
    with pytest.raises(InputError, match="3 workers died"):
        list(run_jobs([bad, good], RunStore(tmp_path), Resources(2)))
    assert RunStore(tmp_path).keys() == [good.key]
