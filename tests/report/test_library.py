"""The chart library that each page holds is bundled once, and a bad cache does no harm."""

import pytest

from benchlab._report import library


@pytest.fixture
def bundlings(tmp_path, monkeypatch):
    """The versions that were bundled, with an empty cache."""
    asked = []
    monkeypatch.setattr(library, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(library, "_bundled", lambda version: asked.append(version) or "vega()" * 99)
    return asked


def test_a_second_report_takes_the_library_from_the_cache(bundlings):
    assert library.library() == library.library() == "vega()" * 99
    assert len(bundlings) == 1


@pytest.mark.parametrize(
    "damaged",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data[:12] + b"\xff" + data[13:],
        lambda data: b"alert(1)",
    ],
)
def test_a_damaged_cache_is_made_again(bundlings, tmp_path, damaged):
    library.library()
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(damaged(file.read_bytes()))
    assert library.library() == library.library() == "vega()" * 99
    assert len(bundlings) == 2


def test_a_cache_that_cannot_be_written_stops_no_report(bundlings, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert library.library() == "vega()" * 99
