"""Judging each claim against the tables, with its variants, its null and its controls."""
