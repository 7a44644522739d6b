"""Carrying out tasks on other processes, here or on a cluster. It knows nothing of solvers."""
