import os

import pytest
from hypothesis import settings

from moo_dispatch.cli.main import main

# Before torch loads: on tensors this small its threads only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run the command in this process, for its exit code, output and messages."""

    def run(*arguments):
        try:
            main(list(map(str, arguments)))
            code = 0
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
