import re

import pandas as pd
import pytest

from arithlens.io.storage import load_table
from arithlens.publishing.doc_tables import BLOCK, PAGES, with_tables
from arithlens.spec.catalogue import included_by
from workspaces import HOME

CATALOGUE = included_by(HOME / "Snakefile")


def test_a_block_is_written_anew_and_the_rest_of_its_page_is_kept():
    verdicts = ["holds", "holds", "differs", "depends", "not run"]
    claims = pd.DataFrame({"verdict": verdicts, "paper": "mine", "section": "", "basis": ""})
    page = "before\n<!-- verdicts -->\nstale\n<!-- /verdicts -->\nafter\n"
    assert with_tables(page, claims, []).splitlines() == [
        "before",
        "<!-- verdicts -->",
        "| Tests of one claim in one model | supported | contradicted | undecided |",
        "| --- | --- | --- | --- |",
        "| Your own claims: mine | 2 | 1 | 1 |",
        "<!-- /verdicts -->",
        "after",
    ]


@pytest.mark.parametrize(
    ("name", "blocks"), [*zip(PAGES, [{"findings", "verdicts"}, {"figures"}], strict=True)]
)
def test_the_readmes_quote_the_reference_run(name, blocks):
    claims, text = load_table(HOME / "results/reference/claims.csv"), (HOME / name).read_text()
    assert {found["kind"] for found in BLOCK.finditer(text)} == blocks
    assert with_tables(text, claims, list(CATALOGUE.claims.values())) == text


def test_the_docs_name_only_claims_that_exist():
    text = "".join(page.read_text() for page in HOME.glob("docs/*.md"))
    assert set(re.findall(r"\b[AR]\d{2,3}\b", text)) <= set(CATALOGUE.claims)


def test_the_page_of_outputs_names_every_table():
    section = (HOME / "docs/outputs.md").read_text().partition("## Tables")[2]
    named = set(re.findall(r"`([\w*]+)`", section))

    def is_named(table):
        study, _, rest = table.partition("_")
        return {table, rest, f"{study}_*"} & named

    assert [t for t in CATALOGUE.tables if not t.startswith("null_") and not is_named(t)] == []
