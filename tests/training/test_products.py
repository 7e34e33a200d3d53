import pytest
import torch

from pu_bench.training import products


@pytest.fixture(params=[0, 2**62], ids=["oneDNN", "plain"], autouse=True)
def each_way(request, monkeypatch):
    monkeypatch.setattr(products, "LARGE", request.param)


def drawn(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator) for shape in shapes]


def test_the_product_and_its_gradients_are_right():
    weight, bias, X = drawn((4, 6), (4, 1), (9, 6))
    trained = weight.requires_grad_(), bias.requires_grad_()
    ours, plain = products.affine(weight, bias, X), weight @ X.T + bias
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(
        *(torch.autograd.grad(f.square().sum(), trained) for f in (ours, plain))
    )


def test_the_product_is_right_for_either_layout_in_memory():
    left, X = drawn((4, 9), (9, 6))
    for one, other in ((left, X), (left.T.contiguous().T, X.T.contiguous().T)):
        torch.testing.assert_close(products.times(one, other), left @ X)
