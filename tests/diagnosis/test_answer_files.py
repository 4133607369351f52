import json
import sys
import zipfile

import pytest

from arithlens.diagnosis.reading.answer_files import FileOptions, read_answers
from arithlens.errors import InputError

QUESTIONS = ["What is 4817 plus 3695?", "What is 12 times 3?", "What is 5 minus 9?"]
TRUTHS, REPLIES = [8512, 36, -4], ["It is 8,512.", "37", "The answer is -"]
STATUSES = ["right", "wrong", "no answer"]


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def read(tmp_path, content, name="answers.csv", **options):
    (tmp_path / name).write_text(content)
    return read_answers(tmp_path / name, FileOptions(**options))


def is_as_expected(responses):
    return [p.truth for p in responses.problems] == TRUTHS and responses.statuses() == STATUSES


def harness_sample(index, resps, name="none"):
    prompt = f"Question: What is 1 plus 2?\nAnswer: 3\n\nQuestion: {QUESTIONS[index]}\nAnswer:"
    return {
        "doc_id": index,
        "doc": {"context": f"Question: {QUESTIONS[index]}\nAnswer:", "level": "easy"},
        "target": f" {TRUTHS[index]}",
        "arguments": {"gen_args_0": {"arg_0": prompt, "arg_1": {"until": ["\n"]}}},
        "resps": resps,
        "filtered_resps": ["[invalid]"],
        "filter": name,
        "exact_match": 0.0,
    }


def test_the_harnesss_samples_count_once_whatever_their_filters(tmp_path):
    samples = [harness_sample(i, [[REPLIES[i]]], name) for name in ("a", "b") for i in range(3)]
    responses = read(tmp_path, lines(samples), "samples.jsonl")
    assert is_as_expected(responses) and set(responses.groups["doc.level"]) == {"easy"}


def test_a_log_of_likelihoods_tells_right_from_wrong(tmp_path):
    samples = [harness_sample(i, [[["-1.5", str(i == 0)]]]) for i in range(3)]
    assert read(tmp_path, lines(samples), "s.jsonl").statuses() == ["right", "wrong", "wrong"]
    with pytest.raises(InputError, match="scores of several choices"):
        read(tmp_path, lines([harness_sample(0, [[["-1", "True"]]] * 4)]), "s.jsonl")


INSPECT_SAMPLES = [
    {
        "id": index,
        "epoch": 1,
        "input": [
            {"role": "system", "content": "You are 1 of 2 helpers."},
            {"role": "user", "content": [{"type": "text", "text": QUESTIONS[index]}]},
        ],
        "target": str(TRUTHS[index]),
        "output": {"choices": [{"message": {"content": content}, "stop_reason": reason}]},
        "metadata": {"level": index},
    }
    for index, (content, reason) in enumerate(
        [
            ([{"type": "reasoning", "reasoning": "1"}, {"type": "text", "text": "8512"}], "stop"),
            ("37", "stop"),
            ("-4", "max_tokens"),
        ]
    )
]


def test_inspects_json_and_its_archive_read_alike(tmp_path):
    log = {"version": 2, "status": "success", "eval": {}, "samples": INSPECT_SAMPLES}
    assert is_as_expected(read(tmp_path, json.dumps(log, indent=2), "log.json"))
    if sys.version_info < (3, 14):
        import zipfile_zstd  # noqa: F401
    with zipfile.ZipFile(path := tmp_path / "log.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", "{}")
        for sample in INSPECT_SAMPLES:
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
    assert is_as_expected(read_answers(path, FileOptions()))
    with pytest.raises(InputError, match="not a whole log"):
        read(tmp_path, "PK", "cut.eval")


@pytest.mark.parametrize("endpoint", ["chat", "responses"])
def test_a_batch_is_joined_with_its_requests_by_id(tmp_path, endpoint):
    def output(index, finish):
        body = {"choices": [{"message": {"content": REPLIES[index]}, "finish_reason": finish}]}
        if endpoint == "responses":
            content = [{"type": "output_text", "text": REPLIES[index]}]
            body = {"status": "completed", "output": [{"type": "message", "content": content}]}
        return {
            "custom_id": f"r{index}",
            "response": {"status_code": 200, "body": body},
            "error": None,
        }

    key = "messages" if endpoint == "chat" else "input"
    bodies = [{key: [{"role": "user", "content": question}]} for question in QUESTIONS]
    requests = tmp_path / "input.jsonl"
    requests.write_text(lines({"custom_id": f"r{i}", "body": b} for i, b in enumerate(bodies)))
    outputs = [output(1, "stop"), output(0, "stop")]
    failed = {"custom_id": "r2", "response": None, "error": {"message": "The limit is 4."}}
    for written in (outputs, [failed, *outputs]):
        assert is_as_expected(read(tmp_path, lines(written), "out.jsonl", requests=requests))
    with pytest.raises(InputError, match="--requests"):
        read(tmp_path, lines(outputs), "out.jsonl")
    with pytest.raises(InputError, match="has no request 'other'"):
        read(tmp_path, lines([failed | {"custom_id": "other"}]), "out.jsonl", requests=requests)


ROWS = list(zip(QUESTIONS, TRUTHS, REPLIES, strict=True))
RESULTS = [{"question": q, "expected_answer": t, "model_response": r} for q, t, r in ROWS]
NESTED = [{"item": {"Task Text": q}, "tries": [{"text": "1"}, {"text": r}]} for q, _, r in ROWS]
PATHS = {"problem": "item.Task Text", "answer": "tries[-1].text"}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (json.dumps({"name": "run", "results": RESULTS}, indent=2), {}),
        (json.dumps({"name": "run", "results": RESULTS}), {}),
        (json.dumps(RESULTS, indent=1), {}),
        (lines(NESTED), {"columns": PATHS}),
        (json.dumps({"a": NESTED, "b": RESULTS}), {"columns": PATHS, "rows": "a"}),
        (
            lines(
                {"messages": [{"role": "user", "content": q}, {"role": "assistant", "content": r}]}
                for q, _, r in ROWS
            ),
            {},
        ),
        (
            lines({"prompt": q, "response": {"choices": [{"text": r}]}} for q, _, r in ROWS),
            {},
        ),
    ],
    ids=range(7),
)
def test_other_json_opens_by_its_names_or_by_paths(tmp_path, content, options):
    assert is_as_expected(read(tmp_path, content, "log.json", **options))


def test_one_pretty_printed_object_is_one_row(tmp_path):
    assert read(tmp_path, json.dumps(RESULTS[0], indent=2), "one.json").statuses() == ["right"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            'variant,operands,response\nint_add,"[7, 2]",9\nsub,"[7, 2]",5\nint_mul,"[7, 2]",14',
            {},
        ),
        ("A;Op;B;Answer\n7;+;2;9\n7;minus;2;5\n\n7;x;2;14", {}),
        ("num1,num2,problem_msg,response\n7,2,7+2=,9\n7,2,7-2=,5\n7,2,7*2=,14", {}),
        ("a,b,answer\n7,2,14\n3,3,9", {"operation": "multiply"}),
        ("a,b,answer,model_output\n7,2,1,9", {"columns": {"answer": "Model Output"}}),
        ("a,b,target,answer\n7,2,9,9", {}),
    ],
    ids=range(6),
)
def test_a_perfect_model_is_right_whichever_way_the_operation_is_given(tmp_path, content, options):
    assert set(read(tmp_path, content, **options).statuses()) == {"right"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,answer,model_output\n7,2,9,8", "could be in answer or model_output"),
        ("a,b,answer,gpt\n7,2,9,8\n1,2,3,3", "could be in answer or gpt"),
        (
            "problem,old_response,new_response\n1 + 2,3,4",
            "could be in old_response or new_response",
        ),
        ("kind,a,b,response\nk1,7,2,9\nk2,7,2,5\nk3,7,2,14", "--column operator=task"),
        ("a,b,target,response\n7,2,49,49", "another operation than addition"),
        ("a,b,answer,tiny\n70,20,90,85\n10,25,35,36", "could be in answer or tiny"),
        ("a;b;answer\n1.200;34;1234", "line 2: .* for thousands"),
        ("problem,answer,answer\n1 + 2,3,4", "two columns answer"),
        ("1 + 2,3", "no header that fits.* a column answer"),
        ("problem,answer\n1200 + 34,1,234", "line 2 has more cells"),
        ("problem,answer\n" + "1+2,3\n" * 250_001, "limit of 250,000 rows"),
    ],
    ids=range(11),
)
def test_where_a_file_is_ambiguous_the_user_is_asked(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_row_that_cannot_be_scored_stops_nothing(tmp_path):
    rows = ["1 + 2,3,3,stop", ",3,3,stop", "8 / 2,4,4,stop", "7 + 7,2,2,stop", "1 + 9,10,1,length"]
    rows.append(f"2 + 2,4,{'Hm. ' * 50_000}Answer: 4,stop")
    responses = read(tmp_path, "\n".join(["problem,target,response,finish_reason", *rows]))
    assert responses.statuses() == ["right", *["unsupported"] * 3, "no answer", "right"]
    assert responses.problems[3].reason == "the file's own right answer is another"


def test_what_is_known_only_after_the_reply_is_no_condition(tmp_path):
    content = "problem,response,answer_format,completion_tokens,score,model\n1 + 2,3,bare,1,1,m"
    assert list(read(tmp_path, content).groups) == ["answer_format", "model"]


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "large.jsonl").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(InputError, match="limit of 200 MB"):
        read_answers(path, FileOptions())
