import pytest

from arithlens.errors import InputError
from arithlens.repair import task_files

ROWS = [["Agent", "007"], ["  Sodium, in short,", "NA"], ["Café", " crème"]]


def read(tmp_path, content):
    path = tmp_path / "task.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return task_files.read_task(path)


@pytest.mark.parametrize(
    "content",
    [
        'prefix,target\nAgent,007\n"  Sodium, in short,",NA\nCafé, crème\n',
        "\ufeffPrefix;TARGET\r\nAgent;007\r\n;\r\n\r\n  Sodium, in short,;NA\r\nCafé; crème",
        'My task, version 2\n\n"prefix", target ,\nAgent,007,\n"  Sodium, in short,",NA,\nCafé, '
        "crème,\n,,\n",
        "note\ttarget\tprefix\rx\t007\tAgent\r\tNA\t  Sodium, in short,\ry\t crème\tCafé\r",
    ],
)
def test_files_as_spreadsheets_save_them_read_alike(tmp_path, content):
    assert read(tmp_path, content)[["prefix", "target"]].to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('prefix,target\n"two\nlines",a\n\nno target\n', "line 5 has no target"),
        ("prefix,target\nOne, two,three\n", "line 2 has more cells"),
        ('prefix,target\na,b\n"open,c\nd,e\n', "line 3: .* Close each quoted cell"),
        ("question,answer\na,b\n", "has no header"),
        ("prefix,clean,corrupted,target\na,b,c,d\n", "ambiguous"),
        ("prefix,target\n", "no rows"),
        ("prefix,target\nCafé,a\n".encode("cp1252"), "Save it as 'CSV UTF-8'"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 100,000 rows"):
        read(tmp_path, "prefix,target\n" + "a,b\n" * 100_001)
