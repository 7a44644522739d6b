"""The Solver interface, and the solver families behind it."""
