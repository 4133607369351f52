"""Why a claim has no rows for a model."""

from arithlens.spec.claims import Identity, Test
from arithlens.verdicts.evidence import Evidence, Variant


def why_not_run(evidence: Evidence, test: Test, who: Identity) -> str:
    """Return the first thing that a test needs and this run lacks, as a sentence."""
    variant = Variant(who, (who.seeds or [0])[0])
    terms: list[tuple[Variant, str | None]] = [(variant, test.rows)]
    if minus := test.minus:
        if (other := evidence.source(variant, minus.source)) is None:
            return f"It is a comparison with {minus.source}, which is not in this run."
        terms.append((other, minus.rows or test.rows))
    for whose, query in terms:
        task = None if test.any_task else whose.who.task
        subject = whose.who.model + (f" on its first task, {task}" if task else "")
        if (rows := evidence.rows(test, whose, None)).empty:
            if evidence.has_job(test.table, whose.name, task):
                return f"There were too few rows or errors for {test.table} of {subject}."
            return f"The config does not run the analysis behind {test.table} for {subject}."
        if evidence.rows(test, whose, query).empty:
            if test.any_task:
                subject += f", whose tasks are {', '.join(rows.task.dropna().unique())}"
            return f"It needs rows where {query}, and there are none for {subject}."
    return f"This run's {test.table} has no {test.statistic} to test."
