"""Entry points for a clone, to the same code as the installed `moo-dispatch` command."""
