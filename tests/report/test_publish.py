from arithlens.report.publish import figure_table, publish
from workspaces import HOME


def test_publishing_copies_the_run_and_fills_the_docs(results, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text("a\n<!-- verdicts -->\nstale\n<!-- /verdicts -->\nb\n")
    (tmp_path / "docs/outputs.md").write_text("")
    publish(results, tmp_path)
    assert (tmp_path / "results/reference/claims.csv").read_text() == (
        results / "claims.csv"
    ).read_text()
    assert "| addition |" in (tmp_path / "README.md").read_text()
    assert "stale" not in (tmp_path / "README.md").read_text()
    assert figure_table() in (HOME / "docs/outputs.md").read_text()
