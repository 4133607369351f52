"""Intervals, bootstrap draws and seeded random streams, which both studies share."""
