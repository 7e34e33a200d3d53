"""A user's torch module in the one trainer. These need only torch, NumPy and scikit-learn."""

import copy
import pickle

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from torch import nn

from pu_bench.errors import InputError
from pu_bench.methods.dist_pu import DistPU
from pu_bench.methods.holistic_pu import HolisticPU
from pu_bench.methods.lbe import LBE
from pu_bench.methods.pubn import PUbN
from pu_bench.methods.references import Naive, Supervised
from pu_bench.methods.risk import RiskMinimizer
from pu_bench.methods.robust_pu import RobustPU
from pu_bench.methods.self_pu import SelfPU
from pu_bench.methods.tedn import TEDn
from pu_bench.methods.together import fit_all
from pu_bench.methods.vpu import VPU
from pu_bench.seeds import stream
from pu_bench.training import features
from pu_bench.training.modules import seeded

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.FitWarning")
GPU = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")]
DEVICES = ["cpu", pytest.param("cuda", marks=GPU)]
METHODS = {
    "nnpu": (RiskMinimizer, {"prior": 0.5}),
    "stopping": (RiskMinimizer, {"prior": 0.5, "patience": 1}),
    "mixup": (RiskMinimizer, {"prior": 0.5, "consistency": 1.0, "optimizer": "adam"}),
    "bfloat16": (RiskMinimizer, {"prior": 0.5, "precision": "bfloat16"}),
    "pubn": (PUbN, {"prior": 0.5}),
    "lbe": (LBE, {"prior": 0.5}),
    "self_pu": (SelfPU, {"prior": 0.5}),
    "dist_pu": (DistPU, {"prior": 0.5}),
    "tedn": (TEDn, {}),
    "holistic_pu": (HolisticPU, {}),
    "robust_pu": (RobustPU, {"prior": 0.5, "lr": 0.05}),
    "vpu": (VPU, {}),
    "naive": (Naive, {"balance": True}),
    "supervised": (Supervised, {}),
}
# 65 rows, so that the last batch of 16 has one.
y = np.arange(65) % 2 == 0
s = y & (np.arange(65) % 4 == 0)
X = (np.random.default_rng(0).normal(size=(65, 24)) + 2 * y[:, None] - 1).astype(np.float32)
IMAGES = X.reshape(65, 1, 4, 6)


def conv_net():
    first = nn.Conv2d(1, 4, 3), nn.Flatten(), nn.BatchNorm1d(32)
    return nn.Sequential(*first, nn.ReLU(), nn.Dropout(0.2), nn.Linear(32, 1))


def built(builder=conv_net):
    with seeded(1):
        return builder()


def make(model, method="nnpu", **params):
    kind, own = METHODS[method]
    usual = {"epochs": 3, "batch_size": 16, "random_state": 0, "device": "cpu"}
    return kind(model=model, **usual | own | params)


def scores(model, rows=IMAGES, **params):
    return make(model, **params).fit(rows, s).decision_function(rows)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_by_its_seed_and_changes_nothing_else(method, device):
    def generators():
        return [torch.get_rng_state(), *([torch.cuda.get_rng_state()] if device == "cuda" else [])]

    module = built().eval()
    before, states = copy.deepcopy(module.state_dict()), generators()
    labels = y if method == "supervised" else s
    model = make(module, method, device=device).fit(IMAGES, labels)
    found = model.decision_function(IMAGES)
    assert (found[y][:, None] > found[~y]).mean() > 0.9
    assert all(map(torch.equal, states, generators()))
    assert all(torch.equal(before[name], value) for name, value in module.state_dict().items())
    assert not any(layer.training for layer in module.modules())
    assert model.decision_function(IMAGES[:1]) == pytest.approx(found[:1], abs=1e-4)
    with seeded(99, device):
        assert (model.fit(IMAGES, labels).decision_function(IMAGES) == found).all()


class Awkward(nn.Module):
    """Has tied, frozen and unused parameters, a layer used twice, and buffers of each kind."""

    def __init__(self):
        super().__init__()
        self.frozen = nn.Linear(24, 4).requires_grad_(False)
        self.one, self.tied, self.unused = (nn.Linear(4, 4) for _ in range(3))
        self.tied.weight, self.again = self.one.weight, self.one
        self.norm, self.memory = nn.BatchNorm1d(4), nn.GRU(4, 1)
        self.register_buffer("floor", torch.tensor(-torch.inf), persistent=False)
        self.register_buffer("seen", torch.tensor(0))

    def forward(self, x):
        if self.training:
            self.seen = self.seen + len(x)
        hidden = self.again(self.tied(self.norm(self.one(self.frozen(x.mul_(0.5))))))
        return self.memory(hidden[None])[0].maximum(self.floor).squeeze()


@pytest.mark.parametrize("device", DEVICES)
def test_training_is_that_of_a_plain_torch_loop(device):
    module, rows = built(Awkward), X[:64]
    model = make(module, "supervised", device=device).fit(rows, y[:64])
    optimizer = torch.optim.SGD(module.parameters(), 0.01, 0.9, weight_decay=1e-4)
    shuffler = stream(0, "batches")
    for batch in np.concatenate([shuffler.permutation(64) for _ in range(3)]).reshape(-1, 16):
        optimizer.zero_grad()
        logits, targets = module(torch.tensor(rows[batch])), torch.tensor(y[batch]).float()
        nn.functional.binary_cross_entropy_with_logits(logits, targets).backward()
        optimizer.step()
    expected = module.eval()(torch.tensor(rows)).detach().numpy()
    assert model.decision_function(rows) == pytest.approx(
        expected, abs=1e-5 if device == "cpu" else 2e-3
    )
    assert (model.weights_["module.frozen.weight"] == module.frozen.weight.numpy()).all()
    assert model.weights_["module.seen"] == 3 * 64


def test_the_teacher_and_the_epochs_end_do_not_move_the_buffers():
    weights = make(built(Awkward), "self_pu").fit(X, s).weights_
    assert weights["module.seen"] == weights["2.module.seen"] == 3 * 65


def test_a_builder_and_a_lazy_module_start_from_the_seed():
    lazy = nn.Sequential(nn.LazyLinear(4), nn.LazyBatchNorm1d(), nn.LazyLinear(1))
    for model in (conv_net, lazy):
        first, same, other = (scores(model, random_state=n, lr=1e-12) for n in (0, 0, 1))
        assert (first == same).all()
        assert np.abs(first - other).max() > 0.05
    assert lazy[0].has_uninitialized_params()


def test_a_run_depends_on_neither_its_company_nor_a_watcher():
    module, other = built(), built(lambda: nn.Linear(24, 1))
    models = [make(m, image_shape=(1, 4, 6)) for m in (other, module, module)]
    seen = []
    watch = lambda _, so_far: seen.append(so_far.decision_function(X))  # noqa: E731
    assert fit_all(X, [(model, s) for model in models], watch) == [None] * 3
    for model in models:
        assert (model.decision_function(X) == scores(model.model)).all()
    assert len(seen) == 9


def test_scikit_learn_can_copy_pickle_and_search_it():
    grid = {"lr": [0.01, 0.02]}
    best = GridSearchCV(make(built()), grid, cv=2).fit(IMAGES, s).best_estimator_
    reopened = pickle.loads(pickle.dumps(best))
    assert (reopened.decision_function(IMAGES) == scores(built(), lr=best.lr)).all()


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        ((4, 6), (4, 6)),
        ((4, 6), (1, 4, 6)),
        ((1, 4, 6), (3, 4, 6)),
        ((2, 4, 3), (2, 4, 3)),
        ((2, 4, 3), (24,)),
    ],
)
def test_images_come_in_the_form_that_the_module_takes(given, taken):
    class Picky(nn.Linear):
        def forward(self, x):
            assert x.shape[1:] == taken
            return super().forward(x.flatten(1)[:, :24])

    found = scores(built(lambda: Picky(24, 1)), X.reshape(65, *given))
    assert found == pytest.approx(scores(built(lambda: nn.Linear(24, 1)), X), abs=1e-5)


def test_short_sparse_rows_reach_a_module_dense_and_unstretched():
    module, rows = built(lambda: nn.Linear(24, 1)), X / 100
    expected = module(torch.tensor(rows)).detach().numpy()[:, 0]
    assert scores(module, sparse.csr_array(rows), lr=1e-12, balance=False) == pytest.approx(
        expected, abs=1e-6
    )


def test_the_built_in_cnn_takes_images_that_are_not_square():
    found = scores("cnn")
    assert (found == scores("cnn", X, image_shape=(1, 4, 6))).all()
    assert (found[y][:, None] > found[~y]).mean() > 0.9


def test_images_of_another_shape_are_refused():
    with pytest.raises(InputError, match=r"\(6, 4\), but fit saw rows of shape \(1, 4, 6\)"):
        make(built()).fit(IMAGES, s).predict(X.reshape(65, 6, 4))
    with pytest.raises(InputError, match=r"image_shape=\(1, 5, 5\) does not fit"):
        make(built(), image_shape=[1, 5, 5]).fit(X, s)


@pytest.mark.parametrize(
    ("builder", "message"),
    [
        (lambda: nn.Linear(24, 2), r"one logit a row.*gave \(3, 2\)"),
        (lambda: nn.Linear(5, 1), r"rows of shape \(24,\): RuntimeError: mat1"),
        (lambda: nn.GRU(24, 2), "one logit a row"),
        (lambda: nn.Linear(24, 1).requires_grad_(False), "no parameter to train"),
        (lambda: "mlp", "not a str"),
        (nn.Linear, "cannot be built: TypeError"),
        (
            lambda: nn.Sequential(nn.Linear(24, 1), nn.BatchNorm1d(1, track_running_stats=False)),
            "by its batch",
        ),
    ],
)
def test_a_module_that_cannot_work_gets_one_line(builder, message):
    with pytest.raises(InputError, match=message) as caught:
        make(builder).fit(X, s)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("model", ["mlp", conv_net])
def test_rows_that_do_not_fit_are_moved_a_batch_at_a_time(monkeypatch, model, device):
    expected, moved, as_tensor = scores(model, device=device), [], features.as_tensor
    monkeypatch.setattr(features, "room_for_rows", lambda _: X.nbytes - 1)
    monkeypatch.setattr(
        features, "as_tensor", lambda x, *rest: moved.append(len(x)) or as_tensor(x, *rest)
    )
    assert (scores(model, device=device) == expected).all()
    assert moved[:15] == [16, 16, 16, 16, 1] * 3


@pytest.mark.parametrize("device", DEVICES)
def test_scoring_uses_the_device_and_bounded_batches(device):
    calls, module = [], built()
    module.register_forward_pre_hook(lambda _, x: calls.append((len(x[0]), x[0].device.type)))
    model = make(module, "tedn", device=device).fit(IMAGES, s)
    assert max(calls)[0] == 16
    calls.clear()
    model.predict(IMAGES[:20])
    assert calls == [(16, device), (4, device)]


def test_weights_that_lie_in_another_order_train_as_the_usual_ones_do():
    """The fused optimizers read memory in order, whatever the strides."""
    rng = np.random.default_rng(0)
    X, s = rng.normal(size=(60, 3, 4, 4)), np.arange(60) % 2
    usual = nn.Sequential(nn.Conv2d(3, 2, 3), nn.Flatten(), nn.Linear(8, 1))
    turned = copy.deepcopy(usual).to(memory_format=torch.channels_last)
    one, other = (
        Naive(model=model, epochs=2, random_state=0).fit(X, s).decision_function(X)
        for model in (usual, turned)
    )
    assert other == pytest.approx(one, abs=1e-5)
