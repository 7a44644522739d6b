"""The same as `moo-dispatch figures`."""

from moo_dispatch.cli.main import run_command

if __name__ == "__main__":
    run_command("figures")
