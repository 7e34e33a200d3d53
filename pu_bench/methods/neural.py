"""The seam between estimators and the trainer: fit is plan, train, finish."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, Matrix, Scores
from pu_bench.checks import Count, Device, Momentum, NonNegative, Positive
from pu_bench.methods.base import PUClassifier, with_parameters
from pu_bench.seeds import as_seed
from pu_bench.training.devices import resolve_device
from pu_bench.training.losses import Loss, find_loss
from pu_bench.training.networks import NETWORKS, Network
from pu_bench.training.objectives import Objective
from pu_bench.training.optimizers import Optimizer
from pu_bench.training.schedules import Schedule
from pu_bench.training.trainer import Job, Precision, Recipe, Trained, score, train_one

Model = Literal["mlp", "linear", "cnn"] | Network
LossChoice = str | Callable[..., Any]


@with_parameters
class NeuralClassifier(PUClassifier):
    """The base of the methods that train a network on minibatches.

    A subclass writes `_objective`, which says what to minimise. Fitting has three steps, so
    that a sweep can train many networks in one pass: `plan` describes the training,
    `training.trainer.train` does it, and `finish` keeps the result.

    Parameters
    ----------
    model : {"mlp", "linear", "cnn"} or Network
        The network. "mlp" has one hidden layer of 64 units, and "cnn" needs square images.
    epochs : int
        The number of passes over the rows.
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
        Of the first matrix product. bfloat16 can be faster on wide data, and changes results.
    device : {"auto", "cpu", "cuda"}
        Where to train. "auto" takes a GPU if there is one.

    Attributes
    ----------
    network_ : Network
        The architecture.
    weights_ : dict of ndarray
        The trained weights, by name.
    gain_ : float
        What the features are multiplied by: 1, unless no row is longer than 1, as in tf-idf.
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

    model: Model = "mlp"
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
        return self._job(*self._start_fit(X, y), as_seed(self.random_state))

    def _network(self) -> Network:
        return NETWORKS[self.model] if isinstance(self.model, str) else self.model

    def _job(self, X: Matrix, s: Mask, seed: int) -> Job:
        return Job(self._recipe(X, seed), *self._objective(X, s, seed))

    def _recipe(self, X: Matrix, seed: int) -> Recipe:
        self.network_ = self._network()
        self.network_.check(X)
        return Recipe(
            network=self.network_,
            epochs=int(self.epochs),
            batch_size=int(self.batch_size),
            lr=self.lr,
            momentum=self.momentum,
            weight_decay=self.weight_decay,
            seed=seed,
            device=resolve_device(self.device),
            optimizer=self.optimizer,
            schedule=self.schedule,
            precision=self.precision,
            patience=getattr(self, "patience", None),
        )

    def finish(self, trained: Trained) -> None:
        """Keep the trainer's result, which makes the estimator fitted."""
        self.weights_ = trained.weights
        self.gain_ = trained.gain
        self.risk_by_epoch_ = trained.risk_by_epoch

    def _fit(self, X: Matrix, s: Mask, seed: int) -> None:
        self.finish(train_one(X, self._job(X, s, seed)))

    def _scores(self, X: Matrix) -> Scores:
        return score(self.network_, self.weights_, X if self.gain_ == 1 else X * self.gain_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")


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
        """Parameters that cannot affect the result, given the others."""
        return set() if "tau" in dict(self._loss().settings) else {"tau"}
