"""A command replaces or deletes only what this product wrote."""

import errno
import shutil
from pathlib import Path

import pytest

from moo_dispatch import files
from moo_dispatch.errors import InputError

ROOT = Path(__file__).parent.parent
TRACE = ("trace", "dedicated", "--trucks", 6, "--cranes", 2, "--tasks", 12)


def test_our_own_file_is_replaced_until_someone_edits_it(tmp_path):
    path = tmp_path / "table.csv"
    files.write_output(path, "first")
    files.write_output(path, "second")
    path.write_text("second, with a remark")
    with pytest.raises(InputError, match="edited since"):
        files.write_output(path, "third")
    files.remove_output(path)
    assert path.read_text() == "second, with a remark"


def test_an_output_that_is_now_an_input_is_kept(tmp_path):
    files.write_output(tmp_path / "trace.csv", "ours")
    with pytest.raises(InputError, match="is an input"):
        files.claim(tmp_path, ["trace.csv"], [None, "pareto", tmp_path / "." / "trace.csv"])


@pytest.mark.parametrize("name", ["trace.csv", "gantt.png", "terminal.png"])
def test_trace_refuses_before_it_writes_anything(name, cli, tmp_path):
    (tmp_path / name).write_text("mine")
    code, _, message = cli(*TRACE, "--out", tmp_path)
    assert (code, name in message) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("pareto", "summary.csv"),
        ("pareto", "anytime.png"),
        ("head-to-head", "report.md"),
        ("study outer-loop", "table_5_5.csv"),
        ("figures", "index.md"),
        ("check-model", "bounds.csv"),
    ],
)
def test_a_users_file_stops_a_command_before_its_work(command, name, cli, tmp_path):
    (tmp_path / name).write_text("mine")
    code, _, message = cli(*command.split(), "--out", tmp_path)
    assert (code, message.count("\n"), name in message) == (2, 1, True)
    assert (tmp_path / name).read_text() == "mine"


def test_a_file_system_without_locks_is_named_before_the_work(cli, tmp_path, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    code, _, message = cli("pareto", "--out", tmp_path)
    assert (code, message.count("\n"), "can't lock" in message) == (2, 1, True)


@pytest.mark.parametrize("folder", ["paper_figures", "results/fidelity", None])
def test_a_folder_without_a_ledger_is_known_by_its_contents(folder, cli, tmp_path):
    if folder:
        shutil.copytree(ROOT / folder, tmp_path, dirs_exist_ok=True)
    else:
        cli(*TRACE, "--out", tmp_path)
    (tmp_path / files.LEDGER).unlink(missing_ok=True)
    # No release has written a leaderboard without a ledger.
    ours = [path.name for path in tmp_path.glob("[!.]*") if "leaderboard" not in path.name]
    (tmp_path / "summary.csv").write_text("solver,score\nmine,1\n")
    files.write_output(tmp_path / "new.md", "text")
    files.claim(tmp_path, ours)
    with pytest.raises(InputError, match=r"summary\.csv is in the way"):
        files.claim(tmp_path, ["summary.csv"])
