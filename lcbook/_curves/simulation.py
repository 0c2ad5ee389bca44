"""Monte Carlo learning curves: split the trials into jobs, run them, and average."""

import itertools
import warnings
from contextlib import closing
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike

from lcbook._curves.controls import controls_of
from lcbook._curves.jobs import Job, one_thread
from lcbook._curves.points import summarize
from lcbook._curves.results import Curve
from lcbook._learners.base import Learner, Trainer
from lcbook._learners.custom import trainer_for
from lcbook._support import LcbookWarning, checks, memory
from lcbook._support.progress import progress_bar
from lcbook._tasks.task import Task


def simulate_curve(
    task: Task,
    learner: Learner,
    train_sizes: ArrayLike,
    *,
    n_trials: int = 2000,
    rng: Any = None,
    n_jobs: int | None = None,
    variance_reduction: bool = True,
    keep_trials: bool = False,
) -> Curve:
    """Train a learner on many random samples of each size, and average its losses.

    Parameters
    ----------
    task : Task
        The machine, the truth and the inputs.
    learner : Learner
        `MaxLikelihood`, `Ridge`, `Bayes` and `Gibbs` start each search at w*.
    train_sizes : array_like of int
        The sample sizes t. Each gets its own independent samples.
    n_trials : int, default 2000
        Samples of each size: at least two, and 100 for an error bar to trust.
    rng : int or numpy.random.Generator, optional
        The result does not depend on `n_jobs` or on joblib's backend.
    n_jobs : int, optional
        Worker processes, as in joblib: −1 uses every core, and the default is one
        unless ``joblib.parallel_config`` says otherwise.
    variance_reduction : bool, default True
        Whether to subtract control variates, which leaves the expectation as it is.
        None are used below 100 trials, and all of them from 4,000 on at the latest.
    keep_trials : bool, default False
        Whether to keep each trial's values in ``curve.trials``.

    Returns
    -------
    Curve
        Its standard errors include the estimated error of the quadrature.

    Raises
    ------
    SingularError
        If the machine is not regular at w*.
    ValueError
        If the run would need more than half of the computer's memory, if a reader's
        learner fails, or if the examples drawn contradict the task's integrals.

    Warns
    -----
    LcbookWarning
        If some samples have no fit, if a loss is infinite, if few trials or heavy
        tails make a standard error unreliable, or if a posterior's effective sample
        size is poor.

    Examples
    --------
    >>> import lcbook as lc
    >>> machine = lc.LogisticMachine(2)
    >>> task = lc.Task(machine, machine.at([1.0, 0.0]))
    >>> curve = lc.simulate_curve(task, lc.MaxLikelihood(), [100, 1000], rng=0)
    >>> (curve.train_sizes * curve.gen_excess).round(1)
    array([1.1, 1. ])
    """
    checks.instance("task", task, Task, "lc.Task(machine, truth)")
    trainer = trainer_for(learner)
    checks.flag("variance_reduction", variance_reduction)
    checks.flag("keep_trials", keep_trials)
    sizes = _sizes(train_sizes)
    n_trials = checks.count("n_trials", n_trials, least=2)
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or not n_jobs):
        raise ValueError(f"n_jobs must be None or a nonzero integer, not {n_jobs!r}")
    entropy = checks.generator(rng).integers(2**63, size=2).tolist()
    working = joblib.effective_n_jobs(n_jobs) * _numbers(task, trainer, max(sizes))
    kept = keep_trials * (len(sizes) + 1) * (task.machine.n_params + 2)
    request = f"n_trials = {n_trials:,} with train_sizes up to {max(sizes):,}"
    memory.require(8 * (working + n_trials * (16 + kept)), request)

    with one_thread():
        optimum = task.integrator.optimum
        optimum.require_regular()
        controls = controls_of(optimum) if variance_reduction else None
        job = Job(task, trainer, controls, keep_trials)
        # The split and the seeds depend on the request alone, never on the workers.
        shares = [job.shares(size, n_trials) for size in sizes]
        calls = (
            joblib.delayed(job.run)(size, n, [*entropy, i, j])
            for i, size in enumerate(sizes)
            for j, n in enumerate(shares[i])
        )
        try:
            parallel = joblib.Parallel(n_jobs, return_as="generator", max_nbytes=None)
        except ValueError as refusal:
            message = "joblib's backend must stream results; 'multiprocessing' cannot"
            raise ValueError(f"{message}. Use 'loky' or 'dask'.") from refusal
        total = sum(map(len, shares))
        # Closing the generator, as Ctrl-C does here, stops the workers.
        with closing(parallel(calls)) as results, progress_bar(results, total) as bar:
            batches = iter(bar)
            points = [
                summarize(itertools.islice(batches, len(share)), job, size)
                for size, share in zip(sizes, shares, strict=True)
            ]
            next(batches, None)  # let joblib finish, so that its workers are reused

    means, errors, n_failed, trials, cautions = zip(*points, strict=True)
    for size, messages in zip(sizes, cautions, strict=True):
        for message in messages:
            warnings.warn(f"At t = {size}, {message}", LcbookWarning, stacklevel=2)
    mean = np.transpose(means)
    quadrature = optimum.working_error * np.where(np.isinf(mean), 0, mean)
    error, counts = np.hypot(np.transpose(errors), quadrature), np.array(n_failed)
    losses = mean[0], error[0], mean[1], error[1]
    each = trials if keep_trials else None
    return Curve(learner, n_trials, np.array(sizes), counts, *losses, each)


def _sizes(train_sizes: ArrayLike) -> list[int]:
    sizes = np.atleast_1d(checks.finite("train_sizes", train_sizes))
    if sizes.ndim != 1 or len(sizes) == 0 or np.asarray(train_sizes).dtype == bool:
        raise ValueError(f"train_sizes must list sizes, not {train_sizes!r}")
    return [checks.count("each of train_sizes", size) for size in sizes.tolist()]


def _numbers(task: Task, trainer: Trainer, size: int) -> int:
    """How many numbers one trial holds in memory at once."""
    machine = task.machine
    m, d, k = machine.n_params, machine.n_inputs, machine.family.n_outputs
    curvatures = 0 if machine.is_linear else m * (m + 3)
    per_example = 2 * d + 3 * m + 5 * k * (trainer.n_points + k) + curvatures
    return max(size, 256) * per_example
