import re
from pathlib import Path

import hydra
import pytest
from omegaconf import OmegaConf

from pu_bench import list_methods, make_estimator
from pu_bench.components import describe_options, options
from pu_bench.experiments.config import composer
from pu_bench.experiments.config.schema import check_config
from pu_bench.methods.base import PUClassifier

GROUPS = ("dataset", "noise", "method", "model", "prior", "experiment")
NEEDS = {
    "prior=fixed": "prior.value=0.3",
    "dataset=arrays": "dataset.file=a",
    "dataset=image_folder": "dataset.root=a dataset.positive=[b]",
    "dataset=svmlight": "dataset.files=a",
    "dataset=table": "dataset.file=a dataset.label=b",
} | {
    f"experiment={name}": "dataset=heart prior=bbe seed=0 noise.rate=0.2"
    for name in options("experiment")
    if name != "kiryo2017"
}


def test_the_paper_experiment_narrows_and_widens(cells):
    base = "experiment=paper dataset=heart noise=hide prior=known seed=7"
    assert [cell.condition.part for cell in cells(base)] == ["grid"] * 28 + ["tau"] * 5 + [
        "offset"
    ] * 4
    assert [cell.condition.part for cell in cells(f"{base} method=upu")] == ["grid"] * 4
    assert [cell.condition.part for cell in cells(f"{base} noise.rate=0.1")] == ["grid"] * 7


def test_interpolations_follow_each_cell(cells):
    expanded = cells("seed=1,2 model.hidden=${seed}")
    assert [cell.params["model.hidden"] for cell in expanded] == ["1", "2"]


@pytest.mark.parametrize("choice", [f"{g}={name}" for g in GROUPS for name in options(g)])
def test_every_yaml_file_composes_and_passes_its_schema(cells, choice):
    group, name = choice.split("=")
    expanded = cells(f"{choice} {NEEDS.get(choice, '')}")
    assert group == "experiment" or expanded[0].condition.names[group] == name
    assert len(describe_options(group)[name]) > 10


def test_the_defaults(cells):
    (cell,) = cells()
    assert cell.name == "nnpu synthetic contaminate=0.0 prior=corrected seed=0"


def test_python_and_yaml_give_the_same_estimator(cells):
    for cell in cells(f"method={','.join(list_methods())}"):
        from_yaml = cell.estimator().get_params(deep=False)
        from_python = make_estimator(cell.condition.names["method"], random_state=0).get_params(
            deep=False
        )
        for params in (from_yaml, from_python):
            params.pop("model", None)
            params.pop("prepare")  # a sweep has done it
        assert repr(from_yaml) == repr(from_python)


def test_data_sets_suggest_their_batch_size_and_c(cells):
    params = [cell.params for cell in cells("dataset=synthetic,heart,mnist prior=bbe")]
    suggested = [(p["trainer.batch_size"], p["prior.C"]) for p in params]
    assert suggested == [("64", "1.0"), ("32", "0.05"), ("256", "0.003")]


@pytest.mark.parametrize(
    "line",
    [
        "dataset=synthetic,mnist method=two_step,ramp prior=known,bbe noise.rate=0,0.2 seed=0,1",
        "method=ramp,vpu model=mlp,cnn trainer.lr=0.1,0.2 model.hidden=3,4",
        "seed=1,2 trainer.epochs=${oc.select:'seed'} noise.rate=0,0.1",
        "method=elkan_noto method.estimator={_target_:sklearn.svm.SVC} +method.estimator.C=1,2",
    ],
)
def test_each_cell_has_the_config_that_hydra_gives_it_alone(cells, line):
    expanded = cells(line)
    assert len({cell.key for cell in expanded}) > 1
    for cell in (expanded[len(expanded) // 2], expanded[-1]):
        with hydra.initialize_config_module("pu_bench.configs", version_base="1.3"):
            alone = hydra.compose(
                "config", [*cell.condition.overrides.values(), f"seed={cell.seed}"]
            )
        values = OmegaConf.to_container(alone, resolve=True)
        del values["seed"]
        assert cell.config == check_config(values)


@pytest.mark.parametrize("group", composer.WHOLE_IN_THEIR_FILES)
def test_an_option_read_from_its_files_is_the_node_that_hydra_composes(group):
    files = sorted((composer.SHIPPED_FOLDER / group).rglob("*.yaml"))
    names = [str(file.relative_to(composer.SHIPPED_FOLDER).with_suffix("")) for file in files]
    nodes = {name: composer._shipped_node(name) for name in names if "shared/" not in name}
    read = {f"n{place}": name for place, name in enumerate(nodes) if nodes[name]}
    lines = [f"+{group}@{key}={name.partition('/')[2]}" for key, name in read.items()]
    with hydra.initialize_config_module("pu_bench.configs", version_base="1.3"):
        composed = OmegaConf.to_container(hydra.compose("config", lines))
    assert len(read) > 30
    assert {name: composed[key] for key, name in read.items()} == {
        n: nodes[n] for n in read.values()
    }


def test_a_repeated_value_is_one_cell(cells):
    assert len(cells("seed=0,0,1 noise.rate=0,0.0 method=trunc_logistic method.tau=1,1.0")) == 2


def test_hydras_own_values_follow_each_cell(cells):
    line = "dataset=heart,digits baseline=${hydra:runtime.choices.dataset}"
    assert [cell.config.baseline for cell in cells(line)] == ["heart", "digits"]
    (cell,) = cells("output_dir=${hydra:runtime.cwd}/o")
    assert cell.config.folder == Path.cwd() / "o"


def test_a_users_file_wins_and_their_other_configs_are_no_bother(cli, store, write):
    write("conf/method/nnpu.yaml", "_target_: sklearn.naive_bayes.GaussianNB")
    write("conf/config.yaml", "of_another_project: true")
    assert cli("run --config-dir conf dataset=heart").code == 0
    (run,) = store.runs()
    assert run.params["method._target_"] == "sklearn.naive_bayes.GaussianNB"
    assert run.tags["command"] == "pu-bench run --config-dir=conf dataset=heart seed=0"


def test_a_root_config_of_ones_own(cli, write):
    write("conf/mine.yaml", "defaults: [config, {override dataset: heart}, _self_]\nseed: 7")
    reply = cli("run --config-dir conf --config-name mine dry_run=true")
    assert "train nnpu heart contaminate=0.0 prior=corrected seed=7" in reply.out


@pytest.mark.parametrize("mode", ["", "-m"])
def test_the_search_path_works_and_is_in_the_runs_command(cli, store, write, mode):
    write("extra/method/mine.yaml", "_target_: sklearn.naive_bayes.GaussianNB")
    assert cli("run", mode, "dataset=heart method=mine hydra.searchpath=[file://extra]").code == 0
    assert "'hydra.searchpath=[file://extra]'" in store.runs()[0].tags["command"]


def test_it_works_inside_another_hydra_application(cells):
    with hydra.initialize_config_module("pu_bench.configs", version_base="1.3"):
        assert len(cells("seed=0,1")) == 2
        assert hydra.compose("config").seed == 0


def test_a_root_config_that_lacks_a_key_is_told_which(cli, write):
    shipped = (Path(__file__).parents[3] / "configs/config.yaml").read_text()
    write("conf/mine.yaml", re.sub(r"  balance:.*\n", "", shipped))
    reply = cli("run --config-dir conf --config-name mine")
    assert (reply.code, "trainer.balance" in reply.err) == (2, True)


def test_a_later_sweep_composes_only_the_options_that_are_new(cells, monkeypatch):
    cells("dataset=heart,digits method=nnpu noise=hide")
    cells("method=ramp")
    monkeypatch.setattr(hydra, "compose", None)
    (cell,) = cells("dataset=digits method=ramp")
    assert cell.name == "ramp digits contaminate=0.0 prior=corrected seed=0"


def test_a_later_sweep_has_its_own_time_and_working_folder(cells, tmp_path, monkeypatch):
    line = "output_dir=${hydra:runtime.cwd}/${now:%S_%f}"
    first = cells(line)[0].config.folder
    monkeypatch.chdir(tmp_path)
    second = cells(line)[0].config.folder
    assert (second.parent, second.name != first.name) == (tmp_path, True)


def test_an_edit_to_a_shipped_file_reaches_the_next_sweep(cells, monkeypatch):
    cells("method=ramp")
    read, compose, composed = Path.read_bytes, hydra.compose, []
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file).replace(b"0.0001", b"0.1"))
    monkeypatch.setattr(hydra, "compose", lambda *a, **k: composed.append(a) or compose(*a, **k))
    cells("method=ramp")
    assert composed


class Switched(PUClassifier):
    def __init__(self, balance: bool = False):
        self.balance = balance

    _fit = _scores = None


def test_a_users_plain_switch_is_off_unless_balance_is_asked_for(cells, write, tmp_path):
    write("conf/method/mine.yaml", f"_target_: {__name__}.Switched\nbalance: ${{trainer.balance}}")
    found = cells(
        f"hydra.searchpath=[file://{tmp_path}/conf] method=mine trainer.balance=auto,true"
    )
    assert [cell.estimator().balance for cell in found] == [False, True]
