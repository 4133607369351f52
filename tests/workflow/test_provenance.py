"""The record of what a run was made from."""

from arithlens.doctor.durations import Speed
from arithlens.doctor.reference_jobs import speed_of
from arithlens.io.files import read_json
from arithlens.jobs.provenance import record_run
from workspaces import study


def test_a_run_keeps_the_last_speed_that_was_timed(tmp_path, monkeypatch):
    config = study()
    monkeypatch.chdir(tmp_path)

    def recorded(speed):
        record_run(config, tmp_path, tmp_path, [], [], speed=speed)
        return speed_of(read_json(tmp_path / "provenance.json"))

    assert recorded({}) == Speed()
    assert recorded({"python": 1, "matmul": 2}) == recorded(None) == Speed(1, 2)
    # The timing can be cut short after its first answer.
    assert recorded({"python": 3}) == Speed(python=3)
