"""The benchmark's problems: what is simulated, and what is minimised."""
