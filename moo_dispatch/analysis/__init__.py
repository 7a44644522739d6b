"""Questions asked of finished runs: who leads, and what calibration and look-ahead add."""
