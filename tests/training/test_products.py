import pytest
import torch

from pu_bench.training import products


def gone(left, right):
    raise AttributeError("_linear_pointwise")


def wrong(left, right):
    return torch.zeros(len(left), len(right))


def ignores_strides(left, right):
    return left @ right.as_strided(right.shape, (right.shape[1], 1)).T


@pytest.fixture(autouse=True)
def every_product_is_large(monkeypatch):
    monkeypatch.setattr(products, "LARGE", 0)
    products.onednn_works.cache_clear()
    yield
    products.onednn_works.cache_clear()


@pytest.mark.parametrize("operator", [None, gone, wrong, ignores_strides])
def test_the_product_and_its_gradient_are_right_whatever_the_private_operator_does(
    monkeypatch, operator
):
    if operator:
        monkeypatch.setattr(products, "_product", operator)
        assert not products.onednn_works()
    generator = torch.Generator().manual_seed(0)
    weight, bias, X = (
        torch.randn(shape, generator=generator) for shape in [(4, 6), (4, 1), (9, 6)]
    )
    weight.requires_grad_()
    ours, plain = products.affine(weight, bias, X), weight @ X.T + bias
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(
        *(torch.autograd.grad(f.square().sum(), weight) for f in (ours, plain))
    )


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch has no oneDNN")
def test_the_installed_torch_takes_the_fast_path():
    assert products.onednn_works()
