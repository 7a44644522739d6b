"""Running solvers under one protocol: budgets, scoring, the run store and the regression gate."""
