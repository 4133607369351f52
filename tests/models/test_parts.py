"""A job that is killed does again only the parts that it had not finished."""

from dataclasses import replace

import pandas as pd
import pytest

from arithlens.addition.analyses.correction import evaluation
from arithlens.addition.carry.reading import digit_logits
from arithlens.addition.decoding.loop import plain
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.models import parts
from arithlens.models.interventions.patch_passes import sweep_patches
from arithlens.models.interventions.sweeps import LAST, Contrast, Sweep
from arithlens.models.subject import Subject
from arithlens.repair.measuring import measurement
from arithlens.repair.measuring.measurement import measure_prompts
from arithlens.settings.prompt import PAPER_PROMPT

PROBLEMS = natural_problems(2, 3, 6, 0)


def decoding(subject):
    fits = [evaluation.Fitted({"plain": plain}, {"original": "plain"})]
    form = SumFormat.of(subject, PAPER_PROMPT)
    return evaluation.decode_fits(subject, form, PROBLEMS.tolist(), fits)[0]


def reading(subject):
    form = SumFormat.of(subject, PAPER_PROMPT)
    return pd.DataFrame(digit_logits(subject, form, PROBLEMS, 0 * PROBLEMS[:, 0] + 1))


def patching(subject):
    pairs = [Contrast((1, 2, *[k] * k), (1, 9, *[k] * k), (3, 4)) for k in range(1, 5)]
    return pd.concat(sweep_patches(subject, pairs, Sweep(["head"], LAST, [0, 1])))


def measuring(subject):
    prompts = pd.DataFrame({"clean": [f"{n},{n}," for n in range(6)], "corrupted": "0,1,"})
    return measure_prompts(subject, prompts.assign(target="x"), [1.0])["linearity"]


@pytest.mark.parametrize("work", [decoding, reading, patching, measuring])
def test_work_that_resumes_gives_the_same_rows_with_fewer_passes(
    work, digit_writer, tmp_path, monkeypatch
):
    monkeypatch.setattr(parts, "WORTH_KEEPING_SECONDS", 0)
    monkeypatch.setattr(parts, "PART_OPERATIONS", 1)
    monkeypatch.setattr(digit_writer, "batch_tokens", 16)
    passes, call = [], Subject._call

    def attempt(folder, most=None):
        def counted(self, *given, **more):
            if len(passes) == most:
                raise KeyboardInterrupt
            passes.append(None)
            call(self, *given, **more)

        passes.clear()
        monkeypatch.setattr(Subject, "_call", counted)
        monkeypatch.setattr(digit_writer, "parts", parts.Parts(folder and (lambda: folder)))
        return work(digit_writer), len(passes)

    # A model's first passes also find out things about it.
    attempt(None)
    whole, needed = attempt(None)
    with pytest.raises(KeyboardInterrupt):
        attempt(tmp_path, needed - 1)
    resumed, left = attempt(tmp_path)
    assert 0 < left < needed / 2
    pd.testing.assert_frame_equal(resumed, whole)


def test_a_part_holds_prompts_of_one_length_and_rows_keep_their_order(digit_writer, monkeypatch):
    clean = ["1,2,", "3,4,5,", "6,7,", "8,9,1,", "2,3,", "4,5,6,", "7,8,", "9,1,2,"]
    prompts = pd.DataFrame({"clean": clean, "corrupted": "0,1,", "target": ["x", "yz"] * 4})
    alone = [measure_prompts(digit_writer, prompts[i : i + 1], [1.0]) for i in range(8)]
    lengths, measure = [], measurement.measure_pairs

    def watched(subject, pairs, **more):
        lengths.append({len(tokens[0].clean) for tokens in pairs})
        return measure(subject, pairs, **more)

    monkeypatch.setattr(measurement, "measure_pairs", watched)
    monkeypatch.setattr(measurement, "part_size", lambda *_: 2)
    monkeypatch.setattr(measurement, "CHUNK", 4)
    for name, table in measure_prompts(digit_writer, prompts, [1.0]).items():
        each = [tables[name].assign(example=i) for i, tables in enumerate(alone)]
        pd.testing.assert_frame_equal(table, pd.concat(each, ignore_index=True), atol=1e-4)
    assert lengths == [{5}, {7}] * 2


def test_a_part_is_not_reused_for_other_items_a_later_turn_or_once_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "WORTH_KEEPING_SECONDS", 0)
    kept = parts.Parts(lambda: tmp_path)

    def value(store, items, new):
        return store.table(items, lambda: pd.DataFrame({"x": [new]})).x.item()

    def restarted():
        return replace(parts.Parts(), folder=kept.folder)

    assert [value(kept, "a", 1), value(kept, "a", 2)] == [1, 2]
    assert [value(restarted(), "a", 3), value(restarted(), "b", 4)] == [1, 4]
    for path in tmp_path.glob("*.parquet"):
        path.write_bytes(path.read_bytes()[:-9])
    assert value(restarted(), "a", 5) == 5
