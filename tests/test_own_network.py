"""A user's network in sweeps and saved models, and the code of docs/own-network.md."""

import re
import shlex
from pathlib import Path

import mlflow
import pandas as pd
import pytest
import torch
from sklearn.metrics import roc_auc_score
from torch import nn

import pu_bench
from pu_bench.components import build, standalone
from pu_bench.data.datasets import heart, toy_problem
from pu_bench.experiments.config.hashing import content_hash
from pu_bench.saved import container, objects
from pu_bench.training.modules import seeded

PAGE = (Path(__file__).parents[1] / "docs/own-network.md").read_text()
NETWORK = """
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(2, 1)
        for weight in self.parameters():
            nn.init.constant_(weight, 0.1)

    def forward(self, x):
        return self.layer(x)
"""
pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.FitWarning")


def block(language):
    (code,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return code


@pytest.mark.slow
def test_resnet18_learns_digits():
    names = {}
    with seeded(0):
        exec(block("python"), names)
    assert roc_auc_score(names["y"][320:], names["scores"]) > 0.75


def test_the_pages_yaml_trains_and_its_model_reopens(cli, store, write):
    write("conf/model/small.yaml", block("yaml"))
    state = torch.get_rng_state()
    reply = cli(shlex.split(block("bash"))[1:])
    assert reply.code == 0, reply.err
    assert torch.equal(state, torch.get_rng_state())
    (description,), (table,) = (list(Path().rglob(name)) for name in ("MLmodel", "scores.csv"))
    saved = pd.read_csv(table)
    found = mlflow.pyfunc.load_model(str(description.parent)).predict(heart().X)["score"]
    assert found[saved["row"]].to_numpy() == pytest.approx(saved["score"].to_numpy(), abs=1e-4)


@pytest.mark.parametrize("inside_an_estimator", [False, True])
def test_a_sweep_trains_again_only_for_new_code_or_weights(cli, capsys, inside_an_estimator):
    def trains(source, bias=0.1):
        names = {"__name__": "__main__"}
        exec(source, names)
        module = names["Net"]()
        nn.init.constant_(module.layer.bias, bias)
        estimator = pu_bench.make_estimator("nnpu", model=module, epochs=1)
        grid = (
            {"method": {"mine": estimator}} if inside_an_estimator else {"model": {"mine": module}}
        )
        pu_bench.sweep(grid | {"prior": "known", "seed": 0, "trainer.epochs": 1})
        return "0 reused, 1 to train" in "".join(capsys.readouterr())

    assert [trains(NETWORK), trains(NETWORK)] == [True, False]
    assert trains(NETWORK, bias=0.2)
    assert trains(NETWORK.replace("self.layer(x)", "self.layer(x) * 2"))


def test_equal_lazy_modules_have_one_hash():
    first, same, other = (content_hash(nn.LazyLinear(n), with_code=True) for n in (1, 1, 2))
    assert first == same != other


def test_the_shipped_resnet_is_built_only_when_it_is_fitted():
    state = torch.get_rng_state()
    estimator = build(standalone("method", "nnpu") | {"model": standalone("model", "resnet18")})
    assert torch.equal(state, torch.get_rng_state())
    assert estimator.model().fc.out_features == 1


def test_a_given_module_is_saved_as_arrays():
    X, s, _ = toy_problem()
    first = nn.Linear(X.shape[1], 4)
    module = nn.Sequential(first, nn.BatchNorm1d(4), nn.Linear(4, 4), nn.Linear(4, 4))
    module[3].weight = module[2].weight
    module.append(nn.Linear(4, 1))
    model = pu_bench.make_estimator("self_pu", model=module, prior=0.5, epochs=1).fit(X, s)
    content = container.dumps(model)
    reopened = objects.build(container.read(content))
    assert (reopened.decision_function(X) == model.decision_function(X)).all()
    assert torch.equal(reopened.model[3].weight, module[2].weight)
