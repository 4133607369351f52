import torch

import tiny
from arithlens.jobs import cores
from arithlens.models.subject import load_subject


def test_a_pass_gets_all_cores_only_while_the_machine_is_idle(tmp_path, monkeypatch):
    subject, used, seen = load_subject(tiny.save_model(tmp_path, "llama"), device="cpu"), [0.0], []
    monkeypatch.setattr(cores, "SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(cores, "others_seconds", lambda: used[0])
    cores.lend_idle_cores(subject.module, 2)
    subject.module.model.layers[0].register_forward_hook(
        lambda *_: seen.append(torch.get_num_threads())
    )
    for others in (0, 100, 0):
        used[0] += others
        subject.run(tiny.IDS)
        assert torch.get_num_threads() == 1
    assert seen == [2, 1, 2]
