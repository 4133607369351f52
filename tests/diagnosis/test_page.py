import re

import pytest

from arithlens.diagnosis.page import explain_file
from arithlens.errors import InputError


def test_a_page_stands_alone_and_keeps_answers_as_text(tmp_path):
    path, page = tmp_path / "<b>$a$.csv", tmp_path / "new" / "page.html"
    path.write_text("task;reply\n1 + 2;3\n12 + 34;<script>alert('x')</script>\n")
    explain_file(path, page, "utf-8", {"problem": "task", "answer": "reply"})
    text = page.read_text()
    assert "<script" not in text and "<b>" not in text
    assert '<td>3<td>12 + 34<td class="prose">&lt;script&gt;' in text
    assert re.findall(r'(?:src|href)="(\w+)', text) == ["data"]


def test_a_page_replaces_only_an_unedited_page_unless_asked(tmp_path):
    path, page = tmp_path / "sums.csv", tmp_path / "page.html"
    for answer in (3, 4):
        path.write_text(f"problem,answer\n1 + 2,{answer}\n")
        explain_file(path, page, "utf-8", {})
    for mine in (page.read_text().replace("<h1>", "<h1>My notes: "), "<p>My own page"):
        page.write_text(mine)
        with pytest.raises(InputError, match="add --replace"):
            explain_file(path, page, "utf-8", {})
        assert page.read_text() == mine
    explain_file(path, page, "utf-8", {}, may_replace=True)
    assert "sums.csv" in page.read_text()


def test_no_page_is_written_over_the_answers_or_about_none(tmp_path):
    path = tmp_path / "sums.csv"
    path.write_text("problem,answer\n1 + 2,three\n")
    with pytest.raises(InputError, match=r"ends in \.html"):
        explain_file(path, path, "utf-8", {})
    with pytest.raises(InputError, match="the first is 'three'"):
        explain_file(path, tmp_path / "page.html", "utf-8", {})
    assert list(tmp_path.iterdir()) == [path]
