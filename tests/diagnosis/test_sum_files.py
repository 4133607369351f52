import pytest

from arithlens.diagnosis.reading.sum_files import read_sums
from arithlens.errors import InputError

PROBLEMS = [[1200, 34], [503, -178]]


def read(tmp_path, content, name="sums.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sums(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        "problem\n1200 + 34\n503 - 178\n",
        '\ufeffRun 2\r\n\r\nid;Question\r\n1;What is 1,200+34?\r\n;\r\n2;"503 − 178 = "\r\n',
        'operands\n"[1200, 34]"\n"[503, -178]"\n',
        "sum\n=1200+34\n503 + (-178)\n",
        'a,b,c,sum\n"1,200",34.0,,1234\n503,-178,,325\n',
        "Operand 1\top\tOperand 2\n1200\t+\t34\n503\tminus\t178\n",
    ],
)
def test_sums_as_people_write_them_read_alike(tmp_path, content):
    problems = read(tmp_path, content)
    assert problems == PROBLEMS
    assert {type(n) for problem in problems for n in problem} == {int}


def test_json_lines_keep_every_digit(tmp_path):
    content = '{"operands": "503 - 178"}\n\n{"operands": [99999999999999999, 1]}'
    assert read(tmp_path, content, "sums.jsonl") == [[503, -178], [10**17 - 1, 1]]


def test_columns_are_read_by_the_users_names(tmp_path):
    assert read(tmp_path, "p,q,a\n1,2,3\n", columns={"a": "P", "b": "q"}) == [[1, 2]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("problem,answer\n1 + 2,3\n4 * 5,20\n", "line 3 is not one sum"),
        ("problem,answer\n1 + 2 * 3,7\n", "not one sum"),
        ("problem,answer\n1.5 + 2,3.5\n", "not one sum"),
        ("problem,answer\n1.200 + 34,1234\n", "not one sum"),
        ("problem,answer\n1 + 2 = 3,3\n", "with no other number"),
        ("problem,answer\n2024-12-03,9\n", "it is a date"),
        ("problem,answer\n1.000 + 34,1034\n", "not one sum"),
        ("problem,answer\n1 - 2,-1\n", "line 2 has a result below 0"),
        (f"problem,answer\n1 + {10**17},1\n", "over 17 digits"),
        (f"problem,answer\n{'+'.join('1' * 10)},10\n", "has 10 operands"),
        ("problem,answer\n1200 + 34,1,234\n", "line 2 has more cells"),
        ("a,b,answer\n1.23E+15,2,3\n", "a is '1.23E\\+15'.* has lost digits"),
        ("a,b,answer\n1,,3\n", "line 2: a is '1', b is ''"),
        ("a,op,b,answer\n1,*,2,2\n", "not one sum"),
        ("a,b,c,answer\n1,2,3,3\n5,6,11,12\n", "c is always the result"),
        ("problem,problem\n1 + 2,3 + 4\n", "two columns problem"),
        ("1 + 2,3\n", "no header that fits.* a column problem"),
        ("problem,answer\n1 + 2,3\n".encode("utf-16"), "give its `encoding`"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_wrong_name_of_a_file_column_or_encoding_is_named(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_sums(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="No column reply is read"):
        read(tmp_path, "a,b\n1,2\n", columns={"reply": "b"})
    with pytest.raises(InputError, match="utf-9 is no encoding"):
        read(tmp_path, "a,b\n1,2\n", encoding="utf-9")
