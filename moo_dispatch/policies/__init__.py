"""Policies: the interface, rules, expressions, small networks, and their files."""
