import re

import pytest

from arithlens.errors import InputError
from arithlens.report.explanation_page import explain_file


def test_a_page_stands_alone_and_keeps_answers_as_text(tmp_path):
    path, page = tmp_path / "<b>$a$.csv", tmp_path / "new" / "page.html"
    path.write_text("task;reply\n1 + 2;3\n12 + 34;<script>alert('x')</script>\n")
    explain_file(path, page, "utf-8", {"problem": "task", "answer": "reply"})
    text = page.read_text()
    assert "<script" not in text and "<b>" not in text
    assert '<td>3<td>12 + 34<td class="prose">&lt;script&gt;' in text
    assert re.findall(r'(?:src|href)="(\w+)', text) == ["data"]


def test_no_page_is_written_over_the_answers_or_about_none(tmp_path):
    path = tmp_path / "sums.csv"
    path.write_text("problem,answer\n1 + 2,three\n")
    with pytest.raises(InputError, match=r"ends in \.html"):
        explain_file(path, path, "utf-8", {})
    with pytest.raises(InputError, match="the first is 'three'"):
        explain_file(path, tmp_path / "page.html", "utf-8", {})
    assert list(tmp_path.iterdir()) == [path]
