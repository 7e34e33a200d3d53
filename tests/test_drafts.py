import shutil

import pytest

from pu_bench.drafts import drafting


def test_an_interrupt_among_the_moves_leaves_no_mix_of_old_and_new(tmp_path, monkeypatch):
    move = shutil.move

    def interrupted(*paths):
        monkeypatch.undo()
        move(*paths)
        raise KeyboardInterrupt

    def write(text):
        with drafting(tmp_path) as draft:
            for name in "ab":
                (draft / name).write_text(text)

    write("old")
    monkeypatch.setattr(shutil, "move", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new", "new"]
