"""An open benchmark for multi-objective truck dispatching in container terminals."""
