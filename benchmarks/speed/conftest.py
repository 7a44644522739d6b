def pytest_terminal_summary(terminalreporter, config):
    """Print each speed as a ratio to SimPy's for the same policy, and whole commands' seconds."""
    results = config._benchmarksession.benchmarks
    for each in (each for each in results if not each.extra_info):
        terminalreporter.write_line(f"{each.group:<44}{each.stats.median:6.1f} s")
    rates = {
        (each.group, each.extra_info["engine"]): each.extra_info["episodes"] / each.stats.median
        for each in results
        if each.extra_info
    }
    for (policy, engine), rate in sorted(rates.items()):
        ratio = rate / rates.get((policy, "SimPy"), float("nan"))
        terminalreporter.write_line(f"{policy:<24}{engine:<10}{rate:8.1f} episodes/s {ratio:6.1f}x")
