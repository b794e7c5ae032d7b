from benchlab import _allowance


def test_a_nested_control_group_limits_cores_and_memory(tmp_path, monkeypatch):
    (step := tmp_path / "slurm/job/step").mkdir(parents=True)
    (tmp_path / "membership").write_text("0::/slurm/job/step\n")
    (step / "memory.max").write_text("max\n")
    (step.parent / "memory.max").write_text("1000\n")
    (step.parent / "cpu.max").write_text("50000 100000\n")
    monkeypatch.setattr(_allowance, "_GROUPS", tmp_path)
    monkeypatch.setattr(_allowance, "_MEMBERSHIP", tmp_path / "membership")
    assert (min(_allowance.memory_limits()), _allowance.allowed_cores()) == (1000, 1)
