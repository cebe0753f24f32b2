import os
import stat

import pytest

from neurotour.engine.errors import InputError
from neurotour.engine.files.writing import check_writable, whole_file, write_whole


def test_a_failed_write_leaves_what_was_there(tmp_path):
    path = tmp_path / "old"
    path.write_text("kept")
    with pytest.raises(InputError, match="No space"), whole_file(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["kept"]


def test_a_link_and_its_files_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to("real")
    write_whole(link, "Süd")
    assert link.is_symlink()
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == ("Süd".encode(), 0o600)


def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="Cannot write"):
        write_whole(tmp_path / "loop", "text")


def test_a_pipe_is_written_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_writable(pipe)  # must not wait for a reader
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, "text")
        assert reader.read() == b"text"
    assert pipe.is_fifo()


def test_the_longest_name_can_be_written_and_a_longer_is_refused(tmp_path):
    write_whole(tmp_path / ("a" * 255), b"text")
    with pytest.raises(InputError, match="too long"):
        check_writable(tmp_path / ("a" * 256))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["text"]
