from arithlens.report.doc_tables import figure_table
from arithlens.report.publish import publish
from workspaces import HOME


def test_publishing_copies_the_run_and_fills_the_docs(results, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text("a\n<!-- verdicts -->\nstale\n<!-- /verdicts -->\nb\n")
    (tmp_path / "docs/outputs.md").write_text("")
    (tmp_path / "docs/findings.md").write_text("<!-- claims R01 -->\n<!-- /claims -->\n")
    publish(results, tmp_path)
    assert (tmp_path / "results/reference/claims.csv").read_text() == (
        results / "claims.csv"
    ).read_text()
    assert "| addition |" in (tmp_path / "README.md").read_text()
    assert "stale" not in (tmp_path / "README.md").read_text()
    assert "| R01. " in (tmp_path / "docs/findings.md").read_text()
    assert figure_table() in (HOME / "docs/outputs.md").read_text()
