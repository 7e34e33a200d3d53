import pytest

from tests.report.shipped import write_study


@pytest.fixture
def page_of(runs_of, tmp_path):
    def write(modules):
        runs = runs_of({"nnpu": [0.7, 0.8], "upu": [0.6, "missing"], "mine": [0.9, 0.9]})
        files = ["board.zip"] * 3 + [""] * 3
        runs = runs.assign(imported=files, commit=["abc"] * 3 + ["def"] * 3)
        write_study("survey", runs.assign(modules=[f"{h}:losses" for h in modules]), [], tmp_path)
        return (tmp_path / "index.html").read_text()

    return write


def test_imported_runs_are_named_and_their_older_code_is_no_alarm(page_of):
    page = page_of("111222")
    assert (
        "3 runs from <code>board.zip</code>, made at commit <code>abc</code>, of nnpu, upu." in page
    )
    assert "Trained here: 2 runs, of mine." in page
    assert "another version of losses" in page
    assert "mixed code" not in page


@pytest.mark.parametrize(("modules", "which"), [("111223", "The"), ("113222", "The imported")])
def test_a_mix_on_either_side_still_is(page_of, modules, which):
    page = page_of(modules)
    assert f"{which} runs come from mixed code versions (of losses)" in page
    assert page.count("mixed code") == 1
