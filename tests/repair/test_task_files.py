import pytest

from arithlens.errors import InputError
from arithlens.repair.data import task_files

ROWS = [["Agent", "007"], ["  Sodium, in short,", "NA"], ["Café", " crème"]]


def read(tmp_path, content, name="task.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return task_files.read_task(path, **options)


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
        ("question,answer\na,b\n", "has no header that fits.* columns: {prefix: question"),
        ("prefix,clean,corrupted,target\na,b,c,d\n", "ambiguous"),
        ("prefix,target\n", "no rows"),
        ("prefix,target\nCafé,a\n".encode("cp1252"), "give the task its `encoding`"),
        ("prefix,target\na,b\n".encode("utf-16"), "give the task its `encoding`"),
        ("prefix,target\na,b\n".encode("utf-16-le"), "give the task its `encoding`"),
        ('{"prefix": "a", "target": "b"}', "end its name in .jsonl"),
        pytest.param(
            f"prefix,target\n{'word ' * 100_000},a\n",
            "line 2: .* limit of 131,072 characters",
            id="long",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 100,000 rows"):
        read(tmp_path, "prefix,target\n" + "a,b\n" * 100_001)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_another_encoding_is_read_when_it_is_named(tmp_path, encoding):
    table = read(
        tmp_path, "prefix;target\r\nCafé “au”;lait\r\n".encode(encoding), encoding=encoding
    )
    assert table[["prefix", "target"]].to_numpy().tolist() == [["Café “au”", "lait"]]


@pytest.mark.parametrize(
    "content",
    [
        'prefix,target\n"The sky, "" is", "blue"\n',
        'prefix,target\n "The sky, "" is" ,  "blue" \n',
        'prefix, target\n"The sky, "" is", blue\n',
        'target; prefix\nblue; "The sky, "" is"',
    ],
)
def test_spaces_typed_round_cells_are_no_part_of_them(tmp_path, content):
    assert read(tmp_path, content)[["prefix", "target"]].to_numpy().tolist() == [
        ['The sky, " is', "blue"]
    ]


def test_what_is_inside_quotes_stays_as_typed(tmp_path):
    table = read(tmp_path, 'prefix, target\n"a, ""b"" ,c\n ""d"" ", " e"\nsays "f" ,g\n')
    assert table[["line", "prefix", "target"]].to_numpy().tolist() == [
        [2, 'a, "b" ,c\n "d" ', " e"],
        [4, 'says "f" ', "g"],
    ]


def test_a_label_is_listed_as_unused_until_it_is_named(tmp_path):
    content = "id,clean,corrupted,Label\n1,a,b,c\n"
    assert read(tmp_path, content).loc[0, ["target", "unused"]].tolist() == ["", "id, label"]
    named = read(tmp_path, content, columns={"target": "LABEL"})
    assert named.loc[0, ["target", "unused"]].tolist() == ["c", "id"]
    with pytest.raises(InputError, match="no column lable, only id, clean, corrupted, label"):
        read(tmp_path, content, columns={"target": "lable"})


@pytest.mark.parametrize(
    ("content", "columns", "expected"),
    [
        (
            '\ufeff{"Query": "1.1 =", "response": 1.10}\r\n\r\n',
            {"prefix": "query", "target": "response"},
            {"prefix": "1.1 =", "target": "1.10"},
        ),
        (
            '{"clean_prefix": "a\u2028", "patch_prefix": "b", "clean_answer": " c", '
            '"patch_answer": null, "x": [1]}',
            {
                "clean": "clean_prefix",
                "corrupted": "patch_prefix",
                "target": "clean_answer",
                "corrupted_target": "patch_answer",
            },
            {
                "clean": "a\u2028",
                "corrupted": "b",
                "target": " c",
                "corrupted_target": "",
                "unused": "x",
            },
        ),
        (
            '{"prefix": "a", "target": "b"}',
            {"prefix": "target", "target": "prefix"},
            {"prefix": "b", "target": "a"},
        ),
    ],
)
def test_json_lines_are_read_by_the_users_names(tmp_path, content, columns, expected):
    assert (
        read(tmp_path, content, "task.JSONL", columns=columns).loc[0, list(expected)].to_dict()
        == expected
    )


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"prefix": "a"}', "line 2 has no target"),
        ('{"prefix": "a", "target": ["b"]}', "line 2: target is a list"),
        ('{"prefix": "a", "target": true}', "line 2: target is a bool"),
        ('{"prefix": "a", "Prefix": "b", "target": "c"}', "line 2 gives a key twice"),
        ('{"prefix": "a",', "line 2 is not JSON"),
        ('[{"prefix": "a", "target": "b"}]', "line 2 is not a JSON object"),
    ],
)
def test_a_bad_line_of_json_is_named(tmp_path, second, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, '{"prefix": "a", "target": "b"}\n' + second, "task.jsonl")


def test_a_json_list_and_names_with_spaces_are_read(tmp_path):
    content = '[\n {"Clean": "a", "corrupted": "b",\n  "Corrupted Target": 7}\n]'
    assert read(tmp_path, content, "task.json").corrupted_target.tolist() == ["7"]
