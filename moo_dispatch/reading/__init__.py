"""Reading what users bring: scenario files, work lists and logs of moves."""
