"""Give every claim its verdict."""

from functools import cache, partial

from job import running

from arithlens.report.claim_list import Identity, read_claims
from arithlens.report.verdicts import Judge, claim_table
from arithlens.storage import save_table
from arithlens.tables import gather

with running() as job:
    models = [Identity(**identity) for identity in job.settings["identities"]]
    judge = Judge(cache(partial(gather, job.inputs("analyses"))), models)
    save_table(
        job.output(),
        claim_table(read_claims(job.input("claims")), judge, not job.settings["audit"]),
    )
