"""Draw a task's natural problems, and its stratified ones if it has any."""

from job import running

from arithlens.addition.problems import natural_problems, problem_table, stratified_problems
from arithlens.storage import save_tables

with running() as job:
    operands, digits = map(int, job.wildcards["shape"].split("x"))
    sizes, seed = job.settings["sizes"], job.settings["seed"]
    problems = {"natural": natural_problems(operands, digits, sizes["natural"], seed)}
    if "stratified" in sizes:
        problems["stratified"] = stratified_problems(
            operands, digits, sizes["stratified"], job.settings["position"], seed
        )
    tables = {
        kind: problem_table(drawn, job.settings["split"], seed) for kind, drawn in problems.items()
    }
    save_tables(job.output(), tables, ".parquet")
