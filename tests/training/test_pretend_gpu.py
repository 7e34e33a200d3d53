"""A tensor on the wrong device, caught with no GPU.

`device="cuda"` here gives a CPU tensor that keeps CUDA's rules: it does not mix with a plain tensor,
and NumPy cannot read it. So whole fits run, on real values.
"""

import gc
import inspect
import weakref

import numpy as np
import pytest
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from pu_bench import list_methods, make_estimator
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.methods.together import fit_all
from pu_bench.training import features, trainer

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.FitWarning")
NETWORKS = [name for name in list_methods() if isinstance(make_estimator(name), NeuralClassifier)]
MAY_MIX = {"__getitem__", "__setitem__", "copy_", "to"}


def tensors_in(value):
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if isinstance(value, Tensor) else []


def is_on_gpu(tensor):
    return vars(tensor).get("on_gpu", False)


class PretendGPU(TorchFunctionMode):
    made = 0

    def __torch_function__(self, function, types, arguments=(), named=None):
        name, named = function.__name__, dict(named or {})
        given = tensors_in([*arguments, *named.values()])
        on_gpu = any(map(is_on_gpu, given))
        if name == "__get__" and on_gpu:
            told = {"device": torch.device("cuda"), "is_cpu": False, "is_cuda": True}
            if function.__self__.__name__ in told:
                return told[function.__self__.__name__]
        if on_gpu and name in ("numpy", "__array__"):
            raise TypeError("NumPy cannot read a tensor on the GPU")
        on_cpu = [tensor for tensor in given if tensor.ndim and not is_on_gpu(tensor)]
        # An index may lie on the CPU, but what it reads or writes may not.
        if on_gpu and on_cpu and not (name in MAY_MIX and is_on_gpu(given[0])):
            raise RuntimeError(f"{name} got tensors on two devices")
        asked = "cpu" if name == "cpu" else named.get("device")
        if name == "to" and isinstance(arguments[1], str | torch.device):
            asked, arguments = arguments[1], (arguments[0], "cpu", *arguments[2:])
        if named.get("device"):
            named["device"] = "cpu"
        result = function(*arguments, **named)
        if asked and (str(asked) == "cuda") != on_gpu:
            result, on_gpu = result.clone(), not on_gpu
        for tensor in tensors_in(result) if on_gpu else ():
            tensor.on_gpu, self.made = True, self.made + 1
        return result


@pytest.fixture
def gpu(monkeypatch):
    answers = {"is_available": True, "memory_reserved": 0, "memory_allocated": 0}
    answers |= {"mem_get_info": (2**33, 2**33), "current_device": 0}
    answers |= dict.fromkeys(["manual_seed", "get_rng_state", "set_rng_state"])
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    return PretendGPU()


def assert_agrees_with_the_cpu(gpu, X, s, *settings):
    def scores(device):
        tasks = [(make(device=device), s) for make in settings]
        for error in filter(None, fit_all(X, tasks)):
            raise error
        return np.array([estimator.decision_function(X) for estimator, _ in tasks])

    on_cpu = scores("cpu")
    with gpu:
        assert scores("cuda") == pytest.approx(on_cpu, abs=1e-3)
    assert gpu.made


def method(name, **settings):
    accepted = inspect.signature(type(make_estimator(name))).parameters
    shared = {"random_state": 0, "epochs": 4, "batch_size": 200, "prior": 0.5}
    settings = {key: value for key, value in shared.items() if key in accepted} | settings
    return lambda device: make_estimator(name, device=device, **settings)


@pytest.mark.parametrize(
    "slip",
    [
        lambda x: x + torch.ones(2),
        lambda x: torch.cat([x, torch.ones(2)]),
        lambda x: x.detach().numpy(),
        lambda x: torch.ones(2)[x > 0],
        lambda x: x.index_select(0, torch.arange(2)),
    ],
)
def test_it_refuses_what_cuda_refuses(gpu, slip):
    with gpu:
        slip(torch.ones(2, device="cuda").cpu())
        with pytest.raises((RuntimeError, TypeError), match=r"two devices|on the GPU"):
            slip(2 * torch.ones(2, device="cuda"))


def test_it_catches_rows_that_the_trainer_leaves_behind(gpu, blobs, monkeypatch):
    monkeypatch.setattr(features, "as_tensor", lambda X, *_: trainer.as_tensor(X, torch.float32))
    with pytest.raises(RuntimeError, match="two devices"):
        assert_agrees_with_the_cpu(gpu, *blobs[:2], method("nnpu"))


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_keeps_to_its_device(gpu, blobs, name):
    assert_agrees_with_the_cpu(gpu, *blobs[:2], method(name))


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "adam", "schedule": "cosine", "balance": True},
        {"patience": 1, "pseudo_labels": 1.0, "consistency": 1.0},
        {"model": "linear", "patience": 1},
        {"model": "cnn"},
        {"precision": "bfloat16"},
        {"model": nn.Sequential(nn.Linear(16, 4), nn.BatchNorm1d(4), nn.Linear(4, 1))},
    ],
    ids=lambda settings: ",".join(settings),
)
def test_so_does_every_way_of_training(gpu, blobs, settings):
    X, s = np.tile(blobs[0], 8), blobs[1]
    unlike = (method("nnpu", lr=lr, **settings) for lr in (0.01, 0.003))
    assert_agrees_with_the_cpu(gpu, X, s, *unlike)


def test_so_do_runs_of_one_objective_that_differ_in_a_setting(gpu, blobs):
    unlike = (method("dist_pu", entropy=weight) for weight in (0.0, 0.5))
    assert_agrees_with_the_cpu(gpu, *blobs[:2], *unlike)


@pytest.mark.parametrize("form", [sparse.csr_array, np.asarray])
def test_so_do_rows_that_are_sent_a_batch_at_a_time(gpu, blobs, monkeypatch, form):
    monkeypatch.setattr(features, "ROWS_SHARE", 0)
    assert_agrees_with_the_cpu(gpu, form(blobs[0]), blobs[1], method("nnpu"), method("vpu"))


@pytest.mark.parametrize("asked", ["none", "ieee", "tf32"])
def test_a_network_trains_repeatably_in_float32_and_torchs_settings_are_put_back(
    gpu, blobs, monkeypatch, asked
):
    cudnn, matmul, seen = torch.backends.cudnn, torch.backends.cuda.matmul, []
    monkeypatch.setattr(cudnn, "benchmark", True)
    monkeypatch.setattr(torch.backends, "fp32_precision", asked)

    def settings():
        return (
            cudnn.deterministic,
            cudnn.benchmark,
            cudnn.conv.fp32_precision,
            matmul.fp32_precision,
        )

    def loss(z):
        seen.append(settings())
        return torch.sigmoid(-z)

    before = settings()
    with gpu:
        method("nnpu", model="cnn", loss=loss)("cuda").fit(np.tile(blobs[0], 8), blobs[1])
    assert seen[-1][:2] == (True, False)
    assert "tf32" not in seen[-1]
    assert settings() == before


def test_a_failed_run_keeps_no_tensor_alive(blobs, monkeypatch):
    held = []

    def loss(z):
        held.append(weakref.ref(z))
        try:
            raise KeyError("inner")
        except KeyError as error:
            raise RuntimeError("out of memory") from error

    def rows(*arguments):
        held.append(weakref.ref(made := features.Features(*arguments)))
        return made

    monkeypatch.setattr(trainer, "Features", rows)
    tasks = [(method("nnpu", loss=loss, lr=0.01 * (1 + n))("cpu"), blobs[1]) for n in range(8)]
    errors = fit_all(blobs[0], tasks)
    gc.collect()
    assert all("out of memory" in str(error) for error in errors)
    assert len(held) >= 16
    assert [reference() for reference in held] == [None] * len(held)
