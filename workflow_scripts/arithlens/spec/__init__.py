"""Declarations of tables, figures, claims and jobs, and the plan of what a config asks for."""
