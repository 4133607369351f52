"""The repair study's analyses, one a folder, each with its jobs, tables, figures and claims."""
