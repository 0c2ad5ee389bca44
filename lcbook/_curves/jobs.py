"""One worker's share of a simulation: draw samples, learn from them, and score."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from lcbook._curves.controls import Controls
from lcbook._curves.scoring import score
from lcbook._learners.base import Batch, Trainer
from lcbook._support import Array
from lcbook._tasks.task import Task

CHUNK = 2**18  # numbers in a batch's inputs, so that its arrays stay in cache
_JOB = 2**23  # numbers that one job works through: a few tenths of a second
_thread_pools = cache(ThreadpoolController)


class Scores(NamedTuple):
    """What some trials gave."""

    excess: Array  # (trials, 2): generalization and training, NaN if there is no fit
    controls: Array  # (trials, k), with k = 0 for the plain mean
    params: Array  # (trials, m), with m = 0 unless they are kept
    effective_size: Array  # (trials,): of a posterior's draws


class Job(NamedTuple):
    task: Task
    trainer: Trainer
    controls: Controls | None
    keep_params: bool

    def shares(self, size: int, n_trials: int) -> list[int]:
        """Split the trials by a rough count of the numbers that each one touches."""
        machine = self.task.machine
        fit = size * machine.n_params * (1 if machine.is_linear else 8)
        draws = (self.trainer.n_points - 1) * (size + 128) // 4
        rest = self.task.integrator.cost + self.trainer.overhead + 64
        return _split(n_trials, _JOB // (fit + draws + rest))

    def run(self, size: int, n_trials: int, seed: list[int]) -> Scores:
        """Run trials a chunk at a time."""
        rng = np.random.Generator(np.random.SFC64(seed))
        m, d = self.task.machine.n_params, self.task.machine.n_inputs
        width = max(m, d) * max(size, m, self.trainer.n_points)
        with one_thread():
            chunks = _split(n_trials, self.trainer.chunks * CHUNK // width)
            return join([self._run_chunk(size, n, rng) for n in chunks])

    def _run_chunk(self, size: int, n_trials: int, rng: np.random.Generator) -> Scores:
        task = self.task
        x, y = task.integrator.draw(rng, n_trials, size)
        objective = task.machine.objective(x, y)
        best = np.tile(task.best_params, (n_trials, 1))
        at_best = objective.expand(best)
        nothing = np.empty((n_trials, 0))
        controls = self.controls.evaluate(y, at_best) if self.controls else nothing
        batch = Batch(task.machine, x, y, objective, best, at_best, rng)
        params, loss, gen, effective_size = score(task.integrator, batch, self.trainer)
        excess = np.column_stack([gen, (loss - at_best.loss) / size])
        kept = params if self.keep_params else nothing
        return Scores(excess, controls, kept, effective_size)


def join(parts: list[Scores]) -> Scores:
    return Scores(*map(np.concatenate, zip(*parts, strict=True)))


def one_thread() -> Any:
    """Small matrices gain nothing from BLAS threads, and threads change last bits."""
    return _thread_pools().limit(limits=1, user_api="blas")


def _split(total: int, most: int) -> list[int]:
    """Split into nearly equal shares of at most `most`, or of one."""
    n_shares = -(-total // max(most, 1))
    share, extra = divmod(total, n_shares)
    return [share + 1] * extra + [share] * (n_shares - extra)
