"""A user's `torch.nn.Module` as a network of the one trainer: a stack of one run."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call

from pu_bench.arrays import Matrix
from pu_bench.errors import InputError, PluginError
from pu_bench.plugins import whereabouts
from pu_bench.precision import repeatable
from pu_bench.training.features import as_tensor
from pu_bench.training.networks import Network, Shape, StackedWeights, Weights

# Sets a module's names apart from a `Pair`'s, since a Sequential has a "2.weight" too.
PREFIX = "module."


@dataclass(frozen=True)
class ModuleNetwork(Network):
    """Calls a module with the trainer's weights, which are its parameters and its buffers.

    It is in training mode exactly when gradients are recorded. So held-out scores, teachers and
    predictions use no dropout, and leave batch norm's statistics alone.
    """

    source: Callable[..., Any]  # the user's module, which is only copied, or what builds one
    columns: int = (
        1  # the outputs that the method reads. They may come as the columns of one tensor
    )
    # `for_rows` finds the rest.
    layers: nn.Module = field(default_factory=nn.Module)  # a copy whose tensors are empty
    shape: Shape = ()  # in which it takes a row
    as_rgb: bool = False  # whether a grey image is repeated in three colours
    trained: tuple[str, ...] = ()
    count: int = 1  # of its outputs

    @property
    def heads(self) -> int:
        return self.count

    @property
    def is_module(self) -> bool:
        return True

    def trains(self, name: str) -> bool:
        return name in self.trained

    def for_rows(self, X: Matrix, shape: Shape | None) -> Self:
        """Tries each form of the rows on the module, and keeps the first that it takes."""
        rows, faults = as_tensor(X[:3], torch.float32), []
        with seeded(0), torch.no_grad():
            new = self._new_module()
            for form, as_rgb in _forms(X.shape[1], shape):
                network, module = replace(self, shape=form, as_rgb=as_rgb), _copied(new)
                try:
                    network = replace(network, count=network._try(module, rows))
                except Exception as error:
                    faults.append((network._inputs(rows).shape[1:], error))
                else:
                    return network._with_layers(module)
        # A form that gave some output says more about what is wrong than one that gave none.
        tried, fault = min(faults, key=lambda fault: not isinstance(fault[1], InputError))
        cause = f"model cannot take rows of shape {tuple(tried)}: {_one_line(fault)}"
        cause = str(fault) if isinstance(fault, InputError) else cause
        raise PluginError(f"{cause}. It is {whereabouts(new)}") from fault

    def _new_module(self) -> nn.Module:
        source, is_given = self.source, isinstance(self.source, nn.Module)
        try:
            module = _copied(source) if is_given else source()
        except Exception as error:
            verb = "copied" if is_given else "built"
            raise PluginError(f"model cannot be {verb}: {_one_line(error)}") from error
        if not isinstance(module, nn.Module):
            raise PluginError(
                f"model should build a torch.nn.Module, not a {type(module).__name__}"
            )
        # A function may return the same module each time.
        module = module if is_given else _copied(module)
        module.to("cpu", torch.float32).eval()
        return module

    def _try(self, module: nn.Module, rows: Tensor) -> int:
        """Count its outputs. The first must give each row one logit, which the other rows do not affect."""
        together, *others = self._outputs(module(self._inputs(rows)), len(rows))
        if len(rows) == 1:
            return 1 + len(others)
        fewer = self._outputs(module(self._inputs(rows)[:-1]), len(rows) - 1)[0]
        if (together[:-1] - fewer).abs().max() > 1e-3 * (1 + together.abs().max()):
            raise InputError(
                "model scores a row by chance or by its batch, even in eval mode; give F.dropout "
                "training=self.training, and let batch norm track its running statistics"
            )
        return 1 + len(others)

    def _outputs(self, given: object, rows: int) -> list[Tensor]:
        """What the module returned, as tensors with a first axis of rows."""
        if isinstance(given, Tensor) and given.ndim == 2 and given.shape[1] == self.columns > 1:
            given = given.unbind(1)
        parts: Any = list(given.values()) if isinstance(given, Mapping) else given
        parts = parts if isinstance(parts, tuple | list) and parts else [given]
        first, *others = parts
        for place, other in enumerate(others if self.columns > 1 else ()):
            if not (isinstance(other, Tensor) and other.shape[:1] == (rows,)):
                raise InputError(f"model's output {place + 2} should be a tensor with {rows} rows")
        others = [t.squeeze(1) if t.shape[1:] == (1,) else t for t in others if self.columns > 1]
        return [_logits(first, rows), *others]

    def _with_layers(self, module: nn.Module) -> Self:
        tensors = _tensors(module)
        trained = tuple(PREFIX + n for n, p in module.named_parameters() if p.requires_grad)
        if not trained:
            raise InputError("model has no parameter to train: none has requires_grad=True")
        for tensor in tensors.values():
            tensor.data = tensor.new_empty(0)
        return replace(self, layers=module, trained=trained)

    def initial_weights(self, features: int, rng: np.random.Generator) -> Weights:
        with seeded(int(rng.integers(2**31))), torch.no_grad():
            module = self._new_module()
            if any(map(nn.parameter.is_lazy, module.state_dict(keep_vars=True).values())):
                module(self._inputs(torch.zeros(2, features)))
        return {name: tensor.detach().numpy() for name, tensor in _tensors(module).items()}

    @contextmanager
    def running(self, seed: int, device: str) -> Iterator[Self]:
        with seeded(seed, device):  # on a copy, since a module may keep notes of its calls
            yield replace(self, layers=_copied(self.layers))

    def scores(self, weights: StackedWeights, X: Tensor) -> Tensor:
        return self.outputs(weights, X)[0]

    def outputs(self, weights: StackedWeights, X: Tensor) -> tuple[Tensor, ...]:
        training = torch.is_grad_enabled()
        self._set_mode(training, len(X))
        places = list(_places(self.layers))
        tensors = {
            place: weights[name].squeeze(0).clone() if may_write else weights[name].squeeze(0)
            for place, name, may_write in places
            if name in weights
        }
        is_rough = X.dtype == torch.bfloat16
        with torch.autocast(X.device.type, X.dtype) if is_rough else nullcontext():
            output = functional_call(self.layers, tensors, (self._inputs(X),), tie_weights=False)
        for place, name, may_write in places if training else ():
            is_buffer = may_write and name in weights and not self.trains(name)
            if is_buffer and tensors[place].shape == weights[name].shape[1:]:
                weights[name][0] = tensors[place].detach()
        return tuple(each.float()[None] for each in self._outputs(output, len(X)))

    def _set_mode(self, training: bool, rows: int) -> None:
        self.layers.train(training)
        if rows == 1:  # one row has no spread, so batch norm uses its running statistics
            for layer in self.layers.modules():
                if getattr(layer, "track_running_stats", False):
                    layer.eval()

    def _inputs(self, X: Tensor) -> Tensor:
        """The rows in the module's shape. They are a copy, since a module may write to its input."""
        rows = X.to_dense().to(torch.float32, copy=True).reshape(len(X), *self.shape)
        return rows.repeat(1, 3, 1, 1) if self.as_rgb else rows


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Fix torch's own use of chance and of cuDNN, and then put both back as they were."""
    on_gpu = device == "cuda"
    with (
        torch.random.fork_rng([torch.cuda.current_device()] if on_gpu else []),
        repeatable(
            is_exact=not torch.is_grad_enabled()
        ),  # it trains alone, as its user has set torch
    ):
        torch.default_generator.manual_seed(seed)  # torch.manual_seed would reach every GPU too
        if on_gpu:
            torch.cuda.manual_seed(seed)
        yield


def _copied(module: Any) -> Any:
    """A deep copy. torch cannot copy a lazy buffer, so each is replaced by a new one."""
    lazy = filter(nn.parameter.is_lazy, module.buffers())
    return copy.deepcopy(module, {id(b): nn.UninitializedBuffer() for b in lazy})


def _forms(features: int, shape: Shape | None) -> list[tuple[Shape, bool]]:
    """The shapes in which to offer a row, best first, and whether to repeat grey as RGB."""
    flat = ((features,), False)
    if shape is None:
        return [flat]
    if len(shape) == 2 or (len(shape) == 3 and shape[0] == 1):
        grey = (1, *shape[-2:])
        return list(dict.fromkeys([(shape, False), (grey, False), flat, (grey, True)]))
    return [(shape, False), flat]


def _tensors(module: nn.Module) -> dict[str, Tensor]:
    """Each parameter and buffer once. A lazy layer that is never called has none."""
    named = [*module.named_parameters(), *module.named_buffers()]
    return {PREFIX + name: tensor for name, tensor in named if not nn.parameter.is_lazy(tensor)}


def _places(module: nn.Module) -> Iterator[tuple[str, str, bool]]:
    """Where each layer holds a tensor, the tensor's name, and whether the layer may write to it.

    Tied parameters have two places and one name. A layer that is used twice is listed once.
    """
    names = {id(tensor): name for name, tensor in _tensors(module).items()}
    for path, layer in module.named_modules():
        moves_weights = isinstance(layer, nn.RNNBase)  # into one block, for cuDNN
        kinds = (layer.named_parameters, moves_weights), (layer.named_buffers, True)
        for own, may_write in kinds:
            for place, tensor in own(path, recurse=False, remove_duplicate=False):
                yield place, names.get(id(tensor), ""), may_write


def _logits(output: object, rows: int) -> Tensor:
    if not isinstance(output, Tensor):
        raise InputError(f"model should return a tensor of logits, not a {type(output).__name__}")
    if output.shape not in ((rows,), (rows, 1)) and not (rows == 1 and output.ndim == 0):
        raise InputError(
            f"model should give one logit a row, of shape ({rows},) or ({rows}, 1) for {rows} "
            f"rows, but gave {tuple(output.shape)}"
        )
    if not output.is_floating_point():
        raise InputError(f"model should give logits, which are real numbers, not {output.dtype}")
    return output.reshape(rows)


def _one_line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
