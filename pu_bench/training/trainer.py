"""The one training loop (Algorithm 1), which knows no method.

It trains many networks at once. `jobs.py` describes one, and `stacking.py` how they are grouped.
"""

import copy
import math
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Matrix
from pu_bench.checks import is_built_in
from pu_bench.errors import DivergedError
from pu_bench.plugins import fault, require_arguments
from pu_bench.precision import repeatable
from pu_bench.seeds import child_seed, globals_state, seeded_globals, stream
from pu_bench.training import by_hand
from pu_bench.training.features import Features, as_tensor, input_gain
from pu_bench.training.jobs import FINAL_SCORES, Job, Precision, Recipe, Trained
from pu_bench.training.losses import Loss
from pu_bench.training.networks import Network, StackedWeights, Weights
from pu_bench.training.objectives import Batch, Objective, Team
from pu_bench.training.stacking import by_rows, first_twins, stacks_of, teams_of
from pu_bench.training.stopping import EarlyStopping
from pu_bench.training.updates import Updates

__all__ = ["Job", "Precision", "Recipe", "Trained", "score", "score_module", "train", "train_one"]

# Risks start near 1. One this large has blown up, though it may still be finite.
MOST_RISK = 1e6
DATA = "data:"  # sets a run's data apart from its weights, where early stopping keeps both

Result = Trained | Exception


def train(X: Matrix, jobs: Sequence[Job]) -> list[Result]:
    """Each job's result, or the reason it failed. One with a `then` gives its last job's."""
    results = dict[int, Result]()
    for rows, places in by_rows(jobs, X):
        results |= zip(places, _train_in_turn(rows, [jobs[place] for place in places]), strict=True)
    return [results[place] for place in range(len(jobs))]


def _train_in_turn(X: Matrix, jobs: Sequence[Job]) -> list[Result]:
    """The jobs, and then the ones that they lead to."""
    results = _train_each(X, [replace(job, watcher=None) if job.then else job for job in jobs])
    further = {}
    for index, (job, result) in enumerate(zip(jobs, results, strict=True)):
        if job.then and isinstance(result, Trained):
            try:
                with seeded_globals(job.recipe.seed, is_needed=_has_own_code(job)):
                    further[index] = replace(job.then(result), watcher=job.watcher)
            except Exception as error:
                results[index] = error
    if further:
        for index, result in zip(further, _train_in_turn(X, list(further.values())), strict=True):
            results[index] = result
    return results


def train_one(X: Matrix, job: Job) -> Trained:
    """One job's result. Its failure is raised."""
    (result,) = train(X, [job])
    if isinstance(result, Exception):
        raise result
    return result


def _train_each(X: Matrix, jobs: Sequence[Job]) -> list[Result]:
    # A sweep repeats jobs: at η = 0 every kind of noise gives the same labels.
    twins = first_twins(jobs)
    distinct, results = sorted(set(twins)), dict[int, Result]()
    for places, start in stacks_of([jobs[index] for index in distinct], X):
        stack = [distinct[place] for place in places]
        results |= zip(stack, _train_or_halve(X, [jobs[i] for i in stack], start), strict=True)
    return [results[i] if twin == i else _copy(results[twin]) for i, twin in enumerate(twins)]


def _copy(result: Result) -> Result:
    return copy.deepcopy(result) if isinstance(result, Trained) else result


def _train_or_halve(X: Matrix, jobs: list[Job], start: Weights) -> list[Result]:
    """Train a stack, or if it fails, each half. That finds a job that raises, and needs less memory."""
    try:
        return _train_stack(X, jobs, start)
    except Exception as error:
        if len(jobs) == 1:
            return [_without_frames(error)]
    half = len(jobs) // 2
    return _train_or_halve(X, jobs[:half], start) + _train_or_halve(X, jobs[half:], start)


def _without_frames(error: Exception) -> Exception:
    """The error with its traceback as text. Its frames would keep the rows on the device."""
    error.add_note("Raised at:\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip())
    chain: list[BaseException | None] = [error]
    for link in chain:
        if link and link.__traceback__:
            link.__traceback__ = None
            chain += [link.__cause__, link.__context__]
    return error


@torch.enable_grad()
def _train_stack(X: Matrix, jobs: list[Job], start: Weights) -> list[Result]:
    recipe = jobs[0].recipe
    dropout_seed = child_seed(recipe.seed, "dropout")
    if recipe.device == "cuda":
        torch.cuda.current_device()  # starts CUDA, whose generator could not be seeded before
    with (
        repeatable(is_exact=not recipe.network.is_module),
        seeded_globals(recipe.seed, is_needed=any(map(_has_own_code, jobs))),
        recipe.network.running(dropout_seed, recipe.device) as network,
    ):
        return _run_epochs(X, jobs, start, network)


def _has_own_code(job: Job) -> bool:
    """Whether training calls a user's objective, loss or network, which may draw random numbers."""
    parts: list[object] = [job.objective, job.recipe.network]
    settings = [setting for part in parts for setting in vars(part).values()]
    parts += [setting.function for setting in settings if isinstance(setting, Loss)]
    parts += [setting for setting in settings if isinstance(setting, Network)]
    return job.recipe.network.is_module or not all(map(is_built_in, parts))


class _SharedChanceError(Exception):
    """A run drew from a global generator, so its draws would depend on the rest of its stack."""


def _run_epochs(X: Matrix, jobs: list[Job], start: Weights, network: Network) -> list[Result]:
    """Train one stack. The jobs come longest first, so it sheds its last runs as they end."""
    recipe = jobs[0].recipe
    # A module may be pretrained on rows of this scale, and is only known to fit a batch of them.
    gain, at_once = (1.0, recipe.batch_size) if network.is_module else (input_gain(X), 2048)
    X = X if gain == 1 else X * gain
    features = cache(partial(Features, X, recipe.device, getattr(torch, recipe.precision)))
    weights = {
        name: torch.tensor(np.stack([array] * len(jobs)), device=recipe.device).contiguous()
        for name, array in start.items()
    }
    hand = by_hand.ByHand(X, jobs, weights) if by_hand.suits(jobs[0], X) else None
    teams = [_Training(o, t, jobs[t.runs], gain) for o, t in teams_of(jobs, network, weights)]
    sampling = recipe.sampling
    steps = math.ceil((sampling.size if sampling else X.shape[0]) / recipe.batch_size)
    trained = [w for name, w in weights.items() if network.trains(name)]
    update = Updates(trained, [job.recipe for job in jobs], steps)
    shuffler = stream(recipe.seed, "batches")
    untouched = globals_state() if len(jobs) > 1 and any(map(_has_own_code, jobs)) else None

    def every_score(team: Team) -> Tensor:
        return features().apply(team.scores, at_once)

    for epoch in range(recipe.epochs):
        if not (going := [training for training in teams if not training.results]):
            break
        width = going[-1].team.runs.stop
        weights |= {name: w.detach()[:width] for name, w in weights.items()}
        update.keep(width)
        held = teams[: teams.index(going[-1]) + 1]  # with any that stopped early among them
        order = sampling.order(shuffler) if sampling else shuffler.permutation(X.shape[0])
        if hand:
            risks = [training.batch_risks for training in held]
            gradients = hand.epoch(weights, [training.team for training in held], order, risks)
        else:
            batches = features().batches(order, recipe.batch_size)
            gradients = _by_autograd(network, weights, held, batches, epoch, steps)
        rates = update.rates(epoch)
        with torch.inference_mode(hand is not None):
            for step, gradient in enumerate(gradients):
                update(gradient, rates[step])
        for training in going:
            training.end_epoch(partial(every_score, training.team))
        if untouched and globals_state() != untouched:
            raise _SharedChanceError  # the stack is then halved, until such a run trains alone
    return [result for training in teams for result in training.results]


def _by_autograd(
    network: Network,
    weights: StackedWeights,
    teams: list["_Training"],
    batches: Iterator[tuple[Tensor, Tensor]],
    epoch: int,
    steps: int,
) -> Iterator[Sequence[Tensor]]:
    """Each batch's gradients, for any objective and any network."""
    parameters = [w.requires_grad_() for name, w in weights.items() if network.trains(name)]
    sizes = [len(training.jobs) for training in teams]
    for step, (rows, x) in enumerate(batches, epoch * steps):
        by_team = zip(
            *(each.split_with_sizes(sizes) for each in network.outputs(weights, x)), strict=True
        )
        losses = [
            training.batch_loss(x, rows, own, step, steps)
            for training, own in zip(teams, by_team, strict=True)
            if not training.results
        ]
        # Runs share no weight, so the gradient of the sum is each run's own.
        yield torch.autograd.grad(torch.cat(losses).sum(), parameters, materialize_grads=True)


class _Training:
    """One team's way through its epochs. It has `results` once it has ended."""

    def __init__(self, objective: Objective, team: Team, jobs: list[Job], gain: float) -> None:
        self.objective, self.team, self.jobs, self.gain = objective, team, jobs, gain
        self.epochs, patience = jobs[0].recipe.epochs, jobs[0].recipe.patience
        self.stopping = EarlyStopping(team.weights, patience) if patience else None
        self.batch_risks: list[Tensor] = []
        self.epoch_risks: list[Tensor] = []
        self.results: list[Result] = []
        if not is_built_in(objective):
            require_arguments(objective, "objective", batch_loss=1, end_epoch=3, held_out_risk=2)

    def batch_loss(
        self, x: Tensor, rows: Tensor, outputs: Sequence[Tensor], step: int, steps: int
    ) -> Tensor:
        batch = Batch(
            self.team, x, rows, outputs[0], step / (self.epochs * steps), tuple(outputs[1:])
        )
        is_ours = is_built_in(self.objective)
        descend, risk = self.objective.batch_loss(batch) if is_ours else self._users_loss(batch)
        self.batch_risks.append(risk.detach())
        return descend

    def _users_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The stack's runs share the batch, so a user's objective, which may write to it, gets a copy."""
        found = self.objective.batch_loss(batch.copy())
        parts = found if isinstance(found, tuple | list) else [found]
        shapes = [
            tuple(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts
        ]
        if shapes != [(len(self.jobs),)] * 2:
            cause = f"should return two tensors of shape (k,), with a value for each run, but gave {shapes}"
            raise fault("objective", self.objective, cause)
        return found

    @torch.no_grad()
    def end_epoch(self, every_score: Callable[[], Tensor]) -> None:
        self.epoch_risks.append(torch.stack(self.batch_risks).mean(0))
        self.batch_risks.clear()
        team, done = self.team, len(self.epoch_risks)
        self.objective.end_epoch(team, every_score, done / self.epochs)
        if done < self.epochs and not (self.stopping or any(job.watcher for job in self.jobs)):
            return
        if FINAL_SCORES in team.data:
            team.data[FINAL_SCORES] = every_score()
        state = team.weights | {DATA + name: v for name, v in team.data.items() if v.ndim <= 2}
        for run, job in enumerate(self.jobs):
            if job.watcher and isinstance(so_far := self._result(state, run, done), Trained):
                job.watcher(so_far)
        has_ended, lengths = done == self.epochs, [done] * len(self.jobs)
        if self.stopping:
            held_out = self.objective.held_out_risk(team, every_score())
            has_ended |= self.stopping.update(state, held_out)
            state, lengths = self.stopping.weights, self.stopping.epochs.int().tolist()
        if has_ended:
            self.results = [self._result(state, run, length) for run, length in enumerate(lengths)]

    def _result(self, state: dict[str, Tensor], run: int, epochs: int) -> Result:
        own = {name: values[run].detach().cpu().numpy().copy() for name, values in state.items()}
        data = {name[len(DATA) :]: own.pop(name) for name in state if name.startswith(DATA)}
        risks = torch.stack(self.epoch_risks[:epochs])[:, run].cpu().numpy().astype(float)
        trained = (w for name, w in own.items() if self.team.network.trains(name))  # masks hold −∞
        if not (np.abs(risks).max() < MOST_RISK and all(np.isfinite(w).all() for w in trained)):
            return DivergedError(
                "training diverged: lower the learning rate, or scale the features"
            )
        numbers = {name: float(values) for name, values in data.items() if values.ndim == 0}
        rows = {name: values for name, values in data.items() if values.ndim == 1}
        return Trained(own, risks, self.gain, numbers, rows)


@torch.no_grad()
def score(network: Network, weights: Weights, X: Matrix) -> np.ndarray:
    """One trained network's f(x). In float64, so a row's score does not depend on its batch."""
    stacked = {name: torch.tensor(w[None], dtype=torch.float64) for name, w in weights.items()}
    chunks = (X[first : first + 1024] for first in range(0, X.shape[0], 1024))
    scores = [network.scores(stacked, as_tensor(x, torch.float64))[0] for x in chunks]
    return torch.cat(scores).numpy()


@torch.no_grad()
def score_module(
    network: Network, weights: Weights, X: Matrix, device: str, batch_size: int
) -> np.ndarray:
    """The same for a torch module, which may be large: in float32, and on the device."""
    stacked = {name: torch.tensor(w[None], device=device) for name, w in weights.items()}
    chunks = (X[first : first + batch_size] for first in range(0, X.shape[0], batch_size))
    with network.running(0, device) as own:
        scores = [own.scores(stacked, as_tensor(x, torch.float32, device))[0] for x in chunks]
    return torch.cat(scores).cpu().double().numpy()
