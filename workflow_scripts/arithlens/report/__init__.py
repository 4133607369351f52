"""The HTML report and the LaTeX tables, and the jobs that gather tables and judge claims."""
