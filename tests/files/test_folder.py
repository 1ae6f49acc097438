import pytest

from oddsbox.files.folder import RECORD, write_folder


def test_a_rerun_removes_only_the_last_runs_untouched_files(tmp_path):
    write_folder(tmp_path, dict.fromkeys(["report", "stale", "edited", "input"], b"first"))
    for name in "edited", "own":
        (tmp_path / name).write_bytes(b"the user's")
    with pytest.warns(UserWarning, match="edited is from an earlier run"):
        write_folder(tmp_path, {"report": b"second"}, [tmp_path / "input"])
    assert {path.name for path in tmp_path.iterdir()} == {RECORD, "report", "edited", "own", "input"}


def test_an_input_is_known_under_any_name(tmp_path):
    (tmp_path / "data").write_text("counts")
    (tmp_path / "results").hardlink_to(tmp_path / "data")
    with pytest.raises(ValueError, match="would overwrite"):
        write_folder(tmp_path, {"report": b"", "results": b""}, [tmp_path / "data"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["counts"] * 2
