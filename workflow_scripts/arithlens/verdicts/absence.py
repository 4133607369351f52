"""Why a claim has no rows for a model."""

from arithlens.spec.claims import Identity, Test
from arithlens.verdicts.evidence import Evidence, ModelInstance


def why_not_run(evidence: Evidence, test: Test, identity: Identity) -> str:
    """Return the first thing that a test needs and this run lacks, as a sentence."""
    instance = ModelInstance(identity, identity.run_seeds[0])
    terms: list[tuple[ModelInstance, str | None]] = [(instance, test.rows)]
    if minus := test.minus:
        if (other := evidence.source(instance, minus.source)) is None:
            return f"It is a comparison with {minus.source}, which is not in this run."
        terms.append((other, minus.rows or test.rows))
    for term, query in terms:
        task = None if test.any_task else term.identity.task
        subject = term.identity.model + (f" on its first task, {task}" if task else "")
        if (rows := evidence.rows(test, term, None)).empty:
            if evidence.has_job(test.table, term.name, task):
                return f"There were too few rows or errors for {test.table} of {subject}."
            if not term.identity.has_weights:
                return f"{test.table} needs weights, and {term.identity.model} gives only answers."
            return f"The config does not run the analysis behind {test.table} for {subject}."
        if evidence.rows(test, term, query).empty:
            if test.any_task:
                subject += f", whose tasks are {', '.join(rows.task.dropna().unique())}"
            return f"It needs rows where {query}, and there are none for {subject}."
    return f"This run's {test.table} has no {test.statistic} to test."
