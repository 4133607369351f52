"""Run one model on one regime's sequences: accuracy, readouts and the linearity test."""

from job import open_subject, running

from arithlens.repair.measurement import measure_prompts
from arithlens.repair.sequence_prompts import has_single_tokens, sequence_prompts
from arithlens.storage import load_table, save_tables

with running() as job:
    subject = open_subject(job)
    terminated = not has_single_tokens(subject.text, job.settings["cap"])
    prompts = sequence_prompts(load_table(job.input("sweep")), terminated)
    tables = measure_prompts(subject, prompts, job.settings["alphas"], terminated=terminated)
    save_tables(job.output(), tables, ".parquet")
