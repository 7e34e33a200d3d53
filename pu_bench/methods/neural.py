"""The seam between estimators and the trainer: fit is plan, train, finish."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
from torch.nn import Module

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, Matrix, RawFeatures, RowWeights, Scores
from pu_bench.checks import Count, Device, Momentum, NonNegative, Positive, is_built_in
from pu_bench.data.conversion import as_pixel_rows
from pu_bench.data.features import Preparation
from pu_bench.data.weights import or_ones
from pu_bench.errors import InputError
from pu_bench.methods.base import PUClassifier, with_parameters
from pu_bench.plugins import fault
from pu_bench.seeds import as_seed, seeded_globals
from pu_bench.training.devices import resolve_device
from pu_bench.training.jobs import Job, Precision, Recipe, Trained
from pu_bench.training.losses import Loss, find_loss
from pu_bench.training.modules import ModuleNetwork
from pu_bench.training.networks import CNN, NETWORKS, Network, Pair, Shape
from pu_bench.training.objectives import Objective
from pu_bench.training.optimizers import Optimizer
from pu_bench.training.sampling import Sampling
from pu_bench.training.schedules import Schedule
from pu_bench.training.trainer import score, score_module, train_one

Model = Literal["mlp", "linear", "cnn"] | Network | Module | Callable[[], Module]
LossChoice = str | Callable[..., Any]


def as_network(model: Model, outputs: int = 1) -> Network:
    chosen = NETWORKS[model] if isinstance(model, str) else model
    return chosen if isinstance(chosen, Network) else ModuleNetwork(chosen, outputs)


@with_parameters
class NeuralClassifier(PUClassifier):
    """The base of the methods that train a network on minibatches.

    A subclass writes `_objective`, which says what to minimise. Fitting has three steps, so
    that a sweep can train many networks in one pass: `plan` describes the training,
    `training.trainer.train` does it, and `finish` keeps the result.

    Parameters
    ----------
    model : {"mlp", "linear", "cnn"}, Network, torch.nn.Module or callable
        The network. "mlp" has one hidden layer of 64 units, and "cnn" needs images. A module
        gives one logit a row, or several outputs of which that is the first. A copy of it is trained
        from its present weights. A class or function that builds one is called under `random_state`.
    image_shape : tuple of int or None
        The colours, height and width of the images that flat rows hold. X may instead be given
        as images, of shape (n, height, width) or (n, colours, height, width).
    epochs : int
        The number of passes over the rows. With sample weights, a pass draws rows by their weights.
    lr : float
        The learning rate at the start.
    batch_size : int
        The rows in a minibatch, which mixes labelled and unlabelled ones in their own
        proportions.
    momentum : float
        SGD's momentum, or Adam's β₁.
    weight_decay : float
        The strength of the L2 penalty.
    optimizer : {"sgd", "adam"}
        The update rule.
    schedule : {"constant", "step", "cosine", "restarts"}
        How the learning rate changes during training.
    precision : {"float32", "bfloat16"}
        Of the first matrix product, or of all of a module's. bfloat16 can be faster on wide data,
        and changes results.
    device : {"auto", "cpu", "cuda"}
        Where to train. "auto" takes a GPU if there is one.

    Attributes
    ----------
    network_ : Network
        The architecture.
    weights_ : dict of ndarray
        The trained weights, by name. A module's parameters and buffers start with "module.".
    row_shape_ : tuple of int or None
        The shape of one image, if the rows are images.
    gain_ : float
        What the features are multiplied by: 1, unless no row is longer than 1, as in tf-idf.
        It is always 1 for a module.
    risk_by_epoch_ : ndarray of shape (epochs,)
        The mean training risk of each epoch.

    Examples
    --------
    >>> from pu_bench.training.losses import logistic
    >>> class TwoMeans(Objective):
    ...     def batch_loss(self, batch):
    ...         risk = batch.mean(logistic(batch.scores), "labelled")
    ...         risk = risk + batch.mean(logistic(-batch.scores), "unlabelled")
    ...         return risk, risk
    >>> class Mine(NeuralClassifier):
    ...     def _objective(self, X, s, seed):
    ...         return TwoMeans(), {"labelled": s, "unlabelled": ~s}
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = Mine(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    _dtype = np.float32
    # Whether it trains every epoch, and keeps the one with the lowest risk on its held-out rows.
    _keeps_best_epoch: ClassVar[bool] = False
    # How many of the network's outputs the objective reads: `batch.scores`, and then `batch.others`.
    outputs: ClassVar[int] = 1

    model: Model = "mlp"
    image_shape: tuple[Count, ...] | None = None
    epochs: Count = 10
    lr: Positive = 0.01
    batch_size: Count = 64
    momentum: Momentum = 0.9
    weight_decay: NonNegative = 1e-4
    optimizer: Optimizer = "sgd"
    schedule: Schedule = "constant"
    precision: Precision = "float32"
    device: Device = "auto"

    @abstractmethod
    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        """What to minimise, and its data: numbers, and arrays that have one value a row."""

    def plan(self, X: FeaturesLike, y: LabelsLike) -> Job:
        """Check the input, and describe the training without doing it."""
        rows, s = self._start_fit(X, y)
        seed = as_seed(self.random_state)
        with seeded_globals(seed, is_needed=not is_built_in(self)):
            job = self._plan(rows, s, seed)
        return replace(job, features=rows) if self.preparation_ else job

    def _plan(self, X: Matrix, s: Mask, seed: int) -> Job:
        return self._job(X, s, seed)

    def _runs_own_code(self) -> bool:
        model = self.model
        is_ours = isinstance(model, str) or (isinstance(model, Network) and is_built_in(model))
        return not is_ours or super()._runs_own_code()

    def _network(self) -> Network:
        return as_network(self.model, self.outputs)

    def _second_network(self) -> Network | None:
        """What gives the second output, if the model has only one."""
        return None

    def _network_for(self, X: Matrix) -> Network:
        shape = getattr(self, "row_shape_", None)
        network = self._network().for_rows(X, shape)
        if network.heads < self.outputs and (second := self._second_network()):
            network = Pair(network, second.for_rows(X, shape))
        if network.heads < self.outputs:
            cause = f"reads {self.outputs} outputs, and its model has {network.heads}"
            raise fault("method", self, f"{cause}; give a torch module that returns a tuple")
        return network

    def _is_cnn(self) -> bool:
        return self.model == "cnn" or isinstance(self.model, CNN)

    @staticmethod
    def _builds_later(parameter: str, target: object) -> bool:
        """Tells `components.build` to leave a config's module until the seed is set."""
        is_network = isinstance(target, type) and issubclass(target, Network)
        return parameter.endswith("model") and not is_network

    def _flattened(self, X: FeaturesLike) -> tuple[FeaturesLike, Shape | None]:
        """A row for each image, and the shape of one. What is no array of images stays as it is."""
        is_list = isinstance(X, list | tuple) and len(X) > 0 and np.ndim(X[0]) > 1
        if not (is_list or getattr(X, "ndim", 0) > 2):
            return X, None
        images = np.asarray(X)
        if images.ndim == 4 and self._is_cnn():
            return as_pixel_rows(images)
        return images.reshape(len(images), math.prod(images.shape[1:])), images.shape[1:]

    def _read_training_rows(self, X: FeaturesLike, y: LabelsLike) -> RawFeatures:
        flat, shape = self._flattened(X)
        rows = super()._read_training_rows(flat, y)
        stated = tuple(map(int, self.image_shape)) if self.image_shape else None
        if stated and (math.prod(stated) != rows.shape[1] or not _agree(shape or stated, stated)):
            raise InputError(
                f"image_shape={stated} does not fit X's rows, of shape {shape or rows.shape[1:]}"
            )
        self.row_shape_ = shape or stated
        return rows

    def _fit_preparation(self, rows: RawFeatures) -> Preparation:
        return Preparation.of(rows, self.row_shape_ or (rows.shape[1:] if self._is_cnn() else None))

    def decision_function(self, X: FeaturesLike) -> Scores:
        """Scores of shape (n,), for flat rows or for images of the shape that `fit` saw."""
        flat, shape = self._flattened(X)
        if shape and self.__sklearn_is_fitted__():
            seen = getattr(self, "row_shape_", None) or (self.n_features_in_,)
            if not _agree(shape, seen):
                raise InputError(f"X has rows of shape {shape}, but fit saw rows of shape {seen}")
        return super().decision_function(flat)

    def _draws(self, s: Mask) -> RowWeights | None:
        """How often an epoch is expected to draw each row. None is once each.

        Sample weights count in this way, so that an objective need not know of them.
        """
        return self.training_weights

    def _per_draw(self, shares: np.ndarray, s: Mask) -> np.ndarray:
        """Weights under which a batch's mean estimates the sum of all rows' losses times `shares`."""
        draws = or_ones(self._draws(s), len(s))
        return shares * draws.sum() / draws

    def _shares_of(self, group: Mask) -> np.ndarray:
        """Each row's share of the weight of `group`, and 0 for a row outside it."""
        weights = group * or_ones(self.training_weights, len(group))
        return weights / (weights.sum() or 1)

    def _job(self, X: Matrix, s: Mask, seed: int) -> Job:
        """Describe the first training, or the only one."""
        self.network_ = self._network_for(X)
        objective, data = self._objective(X, s, seed)
        keeps_best = self._keeps_best_epoch and data["held_out_labelled"].any()
        recipe = Recipe(
            network=self.network_,
            epochs=int(self.epochs),
            batch_size=int(self.batch_size),
            lr=float(self.lr),
            momentum=float(self.momentum),
            weight_decay=float(self.weight_decay),
            seed=seed,
            device=resolve_device(self.device),
            optimizer=self.optimizer,
            schedule=self.schedule,
            precision=self.precision,
            patience=int(self.epochs) if keeps_best else getattr(self, "patience", None),
            sampling=Sampling.of(self._draws(s)),
        )
        return Job(recipe, objective, data)

    def finish(self, trained: Trained) -> None:
        """Keep the trainer's result, which makes the estimator fitted."""
        self.weights_ = trained.weights
        self.gain_ = trained.gain
        self.risk_by_epoch_ = trained.risk_by_epoch

    def _fit(self, X: Matrix, s: Mask, seed: int) -> None:
        self.finish(train_one(X, self._plan(X, s, seed)))

    def _scores(self, X: Matrix) -> Scores:
        if self.network_.is_module:  # one that trained on a GPU still predicts where there is none
            device = resolve_device("cpu" if self.device == "cpu" else "auto")
            return score_module(self.network_, self.weights_, X, device, int(self.batch_size))
        return score(self.network_, self.weights_, X if self.gain_ == 1 else X * self.gain_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")


def _agree(one: Shape, other: Shape) -> bool:
    """Whether two shapes are the same, but for axes of size 1, such as a grey image's colour."""
    return [size for size in one if size != 1] == [size for size in other if size != 1]


@with_parameters
class LossMinimizer(NeuralClassifier):
    """The base of the networks whose loss is a setting.

    Parameters
    ----------
    loss : str or callable
        A name in `training.losses.LOSSES`, a dotted path, or an elementwise function of the
        margin z = y·f(x).
    tau : float
        The cap τ, for a loss that has an argument of this name.
    """

    loss: LossChoice = "logistic"
    tau: Positive = 2.0

    def _loss(self) -> Loss:
        return find_loss(self.loss, self.tau)

    def check_settings(self) -> None:
        super().check_settings()
        self._loss()

    def unused_settings(self) -> set[str]:
        takes_tau = "tau" in dict(self._loss().settings)
        return super().unused_settings() | (set() if takes_tau else {"tau"})
