import pandas as pd

from arithlens.io.storage import load_table
from arithlens.publishing.doc_tables import BLOCK, with_tables
from arithlens.spec.catalogue import included_by
from workspaces import HOME


def test_a_block_shows_its_claims_in_its_own_order_for_the_models_that_ran():
    claims = pd.DataFrame(
        [
            ["X1", "One", "a", 0.5, 0.25, 0.75, "holds", "A control."],
            ["X1", "One", "b", None, None, None, "inconclusive", None],
            ["X1", "One", "large", None, None, None, "not run", None],
            ["X2", "Two", "a", -0.0001, None, None, "differs", None],
            ["X3", "Three", "c", 1.0, 1.0, 1.0, "holds", None],
        ],
        columns=["id", "claim", "model", "value", "ci_low", "ci_high", "verdict", "control"],
    )
    page = "before\n<!-- claims X2 X1 -->\nstale\n<!-- /claims -->\nafter\n"
    assert with_tables(page, claims).splitlines() == [
        "before",
        "<!-- claims X2 X1 -->",
        "| Claim | a | b |",
        "| --- | --- | --- |",
        "| X2. Two | contradicted: 0.000 |  |",
        "| X1. One | supported: 0.50 (0.25 to 0.75)† | undecided (inconclusive) |",
        "<!-- /claims -->",
        "after",
    ]


def test_the_docs_quote_the_reference_run():
    claims = load_table(HOME / "results/reference/claims.csv")
    findings = (HOME / "docs/findings.md").read_text()
    quoted = {name for block in BLOCK.finditer(findings) for name in block["ids"].split()}
    assert quoted
    assert quoted <= set(claims.id)
    assert with_tables(findings, claims) == findings
    readme = (HOME / "README.md").read_text()
    assert {block["kind"] for block in BLOCK.finditer(readme)} == {"findings", "verdicts"}
    declared = list(included_by(HOME / "Snakefile").claims.values())
    assert with_tables(readme, claims, declared) == readme
