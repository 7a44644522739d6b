"""Fronts, indicators and intervals, for any minimised objectives."""
