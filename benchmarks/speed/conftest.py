def pytest_terminal_summary(terminalreporter, config):
    """Print each speed as a ratio to SimPy's for the same policy."""
    rates = {
        (each.group, each.extra_info["engine"]): each.extra_info["episodes"] / each.stats.median
        for each in config._benchmarksession.benchmarks
    }
    for (policy, engine), rate in sorted(rates.items()):
        ratio = rate / rates.get((policy, "SimPy"), float("nan"))
        terminalreporter.write_line(f"{policy:<24}{engine:<10}{rate:8.1f} episodes/s {ratio:6.1f}x")
