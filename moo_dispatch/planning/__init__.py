"""For planners: sizing a fleet, and fitting a scenario to a log of moves."""
