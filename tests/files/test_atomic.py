import pytest

from oddsbox.files import atomic_path, check_writable, write_text


def test_a_file_is_replaced_and_keeps_its_mode(tmp_path):
    path = tmp_path / "new" / "out.txt"
    write_text(path, "first")
    path.chmod(0o600)
    mode = path.stat().st_mode
    write_text(path, "é\n")
    assert (path.read_bytes(), path.stat().st_mode) == ("é\n".encode(), mode)
    assert list(path.parent.iterdir()) == [path]


def test_an_interruption_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "out.txt"
    write_text(path, "whole")
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as scratch:
        scratch.write_text("ha")
        raise KeyboardInterrupt
    assert path.read_text() == "whole"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "cause"), [("file/out.txt", "a file is where"), (".", "is a folder")])
def test_a_place_that_cannot_be_written(tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match=f"cannot write .*{cause}"):
        check_writable(tmp_path / name)
